/** Something stopped a request before it left. The message is in Signoff's own words, for any audience. */
export class NotSent extends Error {}

/** The request may have arrived, and no answer came. */
export class NoAnswer extends Error {}

/** The provider no longer takes the credential, and only a person can mend that. */
export class LoginExpired extends NotSent {
  constructor(credential: string) {
    super(`The login of ${credential} has expired`);
  }
}
