import { z } from 'zod';

const DEFAULT_LIFE_S = 3_600;

/** The errors that only a person can mend. */
const REFUSALS = [
  ...['invalid_grant', 'invalid_client', 'unauthorized_client', 'access_denied'],
  // Slack
  ...['invalid_refresh_token', 'invalid_client_id', 'bad_client_secret', 'invalid_auth'],
  ...['token_revoked', 'token_expired', 'account_inactive'],
  // GitHub
  ...['bad_refresh_token', 'incorrect_client_credentials'],
  // Google
  ...['admin_policy_enforced', 'deleted_client', 'disabled_client'],
];

const token = z.string().min(1).optional().catch(undefined);

/**
 * No field can spoil the others, since the refresh token that was sent may be spent. `token_type` is not read:
 * Slack's is `bot` or `user`.
 */
const fields = z.object({
  access_token: token,
  refresh_token: token,
  expires_in: z.coerce.number().positive().catch(DEFAULT_LIFE_S),
  error: z.string().min(1).optional().catch(undefined),
});

/** What a token or revocation endpoint answered. Slack and GitHub give their errors with a 200. */
export async function readTokenAnswer(response: Response) {
  const body: unknown = await response.json().catch(() => undefined);
  const answer = fields.safeParse(body).data ?? fields.parse({});
  const { status } = response;
  const { error = '' } = answer;
  return {
    ...answer,
    status,
    ok: response.ok && !error,
    refused: status === 401 || REFUSALS.includes(error),
    /** Anything but a plain code may repeat a token. */
    summary: /^[a-z]+(_[a-z]+){0,4}$/.test(error) ? `${status} (${error})` : `${status}`,
  };
}
