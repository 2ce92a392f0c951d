import { forEachChild, type ParsedScript, type SyntaxNode, type Word, type WordPart } from 'unbash';
import { isSecretVariable } from '../sensitive.ts';
import { expandBraces, UNKNOWN, wordsOf } from '../text.ts';
import { type Context, UNCLEAR_COMMAND } from './context.ts';

/** Judges a script inside a word, and gives what it prints. */
export type Substitute = (
  context: Context,
  part: { text: string; script: ParsedScript | undefined },
) => string;

const MOST_WORDS = 256;
/** The shell's own numbers, and names that hold no slash. */
const PLAIN_VARIABLES = /^([?$!#]|RANDOM|SECONDS|LINENO|UID|EUID|PPID|USER|HOSTNAME)$/;

/** Turns words into the arguments that a program would get. */
export class Words {
  constructor(
    readonly context: Context,
    readonly substitute: Substitute,
  ) {}

  /** As an argument, where braces and spaces in a variable make several words of one. */
  split(word: Word): string[] {
    if (!word.parts) return [this.#plain(word, word.value)];
    // A space that the shell splits at is marked, since quoted ones stay.
    let words = [''];
    for (const part of word.parts) {
      const texts = part.type === 'BraceExpansion' ? this.#braces(part) : [this.#part(part)];
      const splits = /^(Simple|Parameter|Command)Expansion$/.test(part.type);
      words = words.flatMap((start) =>
        texts.map((text) => start + (splits ? text.replace(/\s+/g, '\x01') : text)),
      );
      this.context.findings.spend((words.length * (words[0]?.length ?? 0)) / 1_000);
      if (words.length > MOST_WORDS) words = [UNKNOWN];
    }
    const quoted = word.parts.some(({ type }) => type.endsWith('Quoted'));
    const pieces = words.flatMap((one) => one.split('\x01')).filter((one) => quoted || one !== '');
    return pieces.map((piece) => this.#plain(word, piece));
  }

  /** As one text, such as the value of a variable. */
  whole(word: Pick<Word, 'parts' | 'value' | 'text'>): string {
    return this.#plain(word, word.parts ? word.parts.map((part) => this.#part(part)).join('') : word.value);
  }

  /** Judges whatever runs inside a node whose own value does not matter. */
  visit(node: SyntaxNode): void {
    this.context.findings.spend((node.end - node.pos) / 200);
    if (node.type === 'Word') this.whole(node);
    else if (node.type === 'CommandExpansion' || node.type === 'ArithmeticCommandExpansion')
      this.substitute(this.context, node);
    else if (node.type === 'ProcessSubstitution' || node.type === 'ParameterExpansion') this.#part(node);
    else forEachChild(node, (inner) => this.visit(inner));
  }

  #plain({ text }: Pick<Word, 'text'>, value: string): string {
    // Bash runs a substitution in an array's index wherever it takes the text for a number or a variable's name.
    if (/^[^\n[]{0,200}\w\[\s*(\$\(|`)/.test(value)) this.context.findings.ask(UNCLEAR_COMMAND);
    if (text.startsWith('~'))
      return /^~[-+\d]/.test(value) ? UNKNOWN : value.replace(/^~(?=\/|$)/, this.#variable('HOME'));
    return value;
  }

  #braces(part: WordPart): string[] {
    this.visit(part);
    return /["'$`\\]/.test(part.text) ? [UNKNOWN] : expandBraces(part.text);
  }

  #part(part: WordPart): string {
    const { context } = this;
    switch (part.type) {
      case 'Literal':
      case 'SingleQuoted':
      case 'AnsiCQuoted':
        return part.value;
      case 'DoubleQuoted':
      case 'LocaleString':
        return part.parts.map((inner) => this.#part(inner)).join('');
      case 'SimpleExpansion':
        return this.#variable(part.text.slice(1));
      case 'ParameterExpansion':
        return this.#parameter(part);
      case 'CommandExpansion':
        return this.substitute(context, part).trimEnd();
      case 'ProcessSubstitution':
        this.substitute(part.operator === '>' ? { ...context, input: { text: UNKNOWN } } : context, part);
        return '/dev/fd/63';
      default:
        this.visit(part);
        if (part.type === 'ExtendedGlob') return UNKNOWN;
        return part.type === 'ArithmeticExpansion' ? '*' : part.text;
    }
  }

  #parameter(part: Extract<WordPart, { type: 'ParameterExpansion' }>): string {
    forEachChild(part, (inner) => this.visit(inner));
    const { parameter, prefix, index, operation } = part;
    if (prefix === '#') return '*';
    const indirect = prefix === '!' && !index;
    if (indirect || operation?.type === 'Transform' || operation?.type === 'Unknown')
      this.context.findings.ask(UNCLEAR_COMMAND);
    const value = this.#variable(parameter);
    if (operation?.type === 'Default' && operation.operator.endsWith('='))
      this.context.scope.variables.set(parameter, UNKNOWN);
    if (prefix || index) return UNKNOWN;
    // Taking the extension off a wildcard, as loops over files do, leaves a wildcard.
    if (
      operation?.type === 'Remove' &&
      operation.operator === '%' &&
      /^\.(\w+|\*)$/.test(operation.operand.text)
    )
      return /\*\.\w+$/.test(value) ? value.replace(/\.\w+$/, '') : UNKNOWN;
    return operation ? UNKNOWN : value;
  }

  #variable(name: string): string {
    const { scope, findings } = this.context;
    const known = scope.variables.get(name);
    if (known !== undefined) findings.spend(known.length / 200);
    if (isSecretVariable(name) && (known ?? UNKNOWN).includes(UNKNOWN))
      findings.ask('it uses a variable that may hold a secret');
    if (known !== undefined) return known;
    if (name === 'HOME') return '~';
    if (name === 'TMPDIR') return '/tmp';
    if (name === 'PWD') return currentFolder(this.context);
    return PLAIN_VARIABLES.test(name) ? '*' : UNKNOWN;
  }
}

export const currentFolder = ({ scope: { folders } }: Context): string =>
  folders.length === 1 ? (folders[0] as string) : UNKNOWN;

/** The lines or words that a loop or `xargs` takes from its input. */
export const itemsOf = (text: string): string[] => [...new Set(wordsOf(text))];
