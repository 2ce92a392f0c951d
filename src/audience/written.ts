import { type Audience, isDialog, maySee } from './audience.ts';
import type { Label } from './label.ts';
import { holdsMask, masked } from './mask.ts';

/**
 * Something that an agent or a person wrote. It is no string and prints as nothing, so the only way
 * into a view is `shownTo`, which needs an audience. Only a dialog is given its secrets.
 */
export class Written<T = string> {
  readonly #value: T;
  readonly #label: Label;
  readonly #insiders: readonly string[];
  readonly #mask: () => T | undefined;
  #posted: { value: T | undefined; isMasked: boolean } | undefined;

  /** `mask` gives what may stand outside a dialog, if anything may. */
  constructor(
    value: T,
    label: Label,
    insiders: readonly string[],
    mask: (value: T) => T | undefined = masked,
  ) {
    this.#value = value;
    this.#label = label;
    this.#insiders = insiders;
    this.#mask = () => mask(value);
  }

  shownTo(audience: Audience): T | undefined {
    if (!maySee(audience, this.#label, this.#insiders)) return undefined;
    return isDialog(audience) ? this.#value : this.#asPosted().value;
  }

  /** Whether what this audience is shown has a mask in it. */
  isMaskedFor(audience: Audience): boolean {
    return !isDialog(audience) && maySee(audience, this.#label, this.#insiders) && this.#asPosted().isMasked;
  }

  #asPosted() {
    if (!this.#posted) {
      const value = this.#mask();
      this.#posted = { value, isMasked: value !== undefined && holdsMask(value) };
    }
    return this.#posted;
  }
}
