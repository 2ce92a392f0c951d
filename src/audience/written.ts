import { type Audience, maySee } from './audience.ts';
import type { Label } from './label.ts';
import { holdsToken } from './sensitive.ts';

/**
 * Something that an agent or a person wrote. It is no string and prints as nothing, so the only way
 * into a view is `shownTo`, which needs an audience.
 */
export class Written<T = string> {
  readonly #value: T;
  readonly #label: Label;
  readonly #insiders: readonly string[];
  #holdsToken: boolean | undefined;

  constructor(value: T, label: Label, insiders: readonly string[]) {
    this.#value = value;
    this.#label = label;
    this.#insiders = insiders;
  }

  shownTo(audience: Audience): T | undefined {
    if (!maySee(audience, this.#label, this.#insiders)) return undefined;
    if (audience.kind === 'person') return this.#value;
    this.#holdsToken ??= holdsToken(this.#value);
    return this.#holdsToken ? undefined : this.#value;
  }
}
