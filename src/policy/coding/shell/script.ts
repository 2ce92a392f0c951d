import { type Command, type ParsedScript, parse, type Redirection, type SyntaxNode } from 'unbash';
import { TooIntricate } from '../findings.ts';
import { isUnknown, TYPED, UNKNOWN } from '../text.ts';
import { type Context, child, touch, UNCLEAR_COMMAND } from './context.ts';
import { assign } from './programs/builtins.ts';
import { isCmdlet, isPlain, UNREAD_POWERSHELL } from './programs/powershell.ts';
import { Scope } from './scope.ts';
import { Words } from './words.ts';

const DEEPEST = 40;
const MOST_OPEN = 200;
const UNPARSED = 'Signoff cannot parse the command';

/** Judges every part of a script, whether or not it would be reached. Gives what the script prints. */
export function judgeScript(context: Context, source: string): string {
  const { findings } = context;
  if (source.includes(TYPED)) findings.opensInput = true;
  if (isUnknown(source)) findings.ask(UNCLEAR_COMMAND);
  findings.spend(source.length / 100);
  if (strainsParser(source)) throw new TooIntricate();
  const earlier = findings.commands.length;
  const output = parsed(context, parse(source));
  const hasCmdlet = findings.commands.slice(earlier).some(([name]) => isCmdlet(name));
  if (hasCmdlet && !isPlain(source)) findings.ask(UNREAD_POWERSHELL);
  return output;
}

/** The parser's work grows with the square of how deep substitutions nest, and of the here-documents on one line. */
function strainsParser(source: string): boolean {
  let open = 0;
  let documents = 0;
  for (const [mark] of source.matchAll(/[$<>]\(|\$\{|[)}\n]|<</g)) {
    if (mark === '\n') documents = 0;
    else if (mark === '<<') documents++;
    else open = Math.max(0, open + (mark.length === 2 ? 1 : -1));
    if (Math.max(open, documents) > MOST_OPEN) return true;
  }
  return false;
}

function parsed(context: Context, script: ParsedScript | undefined): string {
  if (!script || script.errors?.length) context.findings.ask(UNPARSED);
  return script ? walk(context, script) : UNKNOWN;
}

const wordsIn = (context: Context) =>
  new Words(context, (inner, part) => {
    // A substitution is parsed when it is first read, so each level of nesting reads the text again.
    inner.findings.spend(part.text.length / 20);
    return parsed(child(inner), part.script);
  });

function walk(outer: Context, node: SyntaxNode): string {
  if (outer.depth > DEEPEST) throw new TooIntricate();
  const context = { ...outer, depth: outer.depth + 1 };
  const { scope } = context;
  switch (node.type) {
    case 'Script':
    case 'CompoundList':
      return node.commands.map((statement) => walk(context, statement)).join('\n');
    case 'Statement': {
      const before = scope.folders;
      const output = walk(node.background ? child(outer) : outer, node.command);
      scope.mayBeIn(before);
      return output;
    }
    case 'AndOr':
      return andOr(context, node);
    case 'Pipeline':
      return node.commands.reduce((text, stage, index) => {
        const input = index === 0 ? context.input : { text };
        // In zsh the last stage runs in the shell itself, and in bash it does not.
        if (index === node.commands.length - 1) return perhaps({ ...context, input }, stage);
        return walk({ ...child(context), input }, stage);
      }, '');
    case 'Command':
      return command(context, node);
    case 'Redirected':
      return redirected(context, node.redirects, (inner) => walk(inner, node.command));
    case 'Subshell':
    case 'Coproc':
      return walk(child(context), node.body);
    case 'BraceGroup':
      return walk(context, node.body);
    case 'If':
    case 'Elif':
      for (const part of [node.clause, node.then, ...(node.type === 'If' ? [...node.elif, node.else] : [])])
        if (part) perhaps(context, part);
      return UNKNOWN;
    case 'Case':
      for (const word of [node.word, ...node.items.flatMap(({ pattern }) => pattern)])
        wordsIn(context).visit(word);
      for (const { body } of node.items) perhaps(context, body);
      return UNKNOWN;
    case 'For':
    case 'Select': {
      const values = node.wordlist?.flatMap((word) => wordsIn(context).split(word)) ?? [UNKNOWN];
      for (const value of new Set(values.length > 0 ? values : [''])) {
        assign(context, node.name.value, value);
        loop(context, [node.body]);
      }
      scope.variables.set(node.name.value, UNKNOWN);
      return UNKNOWN;
    }
    case 'While':
      return loop(context, [node.clause, node.body]);
    case 'ArithmeticFor':
      for (const part of [node.initialize, node.test, node.update]) if (part) wordsIn(context).visit(part);
      if (node.initialize?.type === 'ArithmeticBinary' && node.initialize.left.type === 'ArithmeticWord')
        assign(context, node.initialize.left.value, '*');
      return loop(context, [node.body]);
    case 'Function': {
      // It may be called at any later point, so nothing is known of its variables, nor later of those that it sets.
      context.findings.spend(scope.functions.size);
      const inner = new Scope(scope.folders);
      walk({ ...context, scope: inner }, node.body);
      if (inner.folders.join() !== scope.folders.join()) context.findings.ask(UNCLEAR_COMMAND);
      scope.define(node.name.value, inner.variables.keys());
      return '';
    }
    case 'TestCommand':
    case 'ArithmeticCommand':
      wordsIn(context).visit(node);
      return '';
    default:
      context.findings.ask(UNPARSED);
      return UNKNOWN;
  }
}

/** A part that may not run. */
function perhaps(context: Context, node: SyntaxNode): string {
  const branch = child(context);
  const output = walk(branch, node);
  context.scope.merge(branch.scope);
  return output;
}

/** Goes round until another round would change nothing. */
function loop(context: Context, parts: SyntaxNode[]): string {
  for (;;) {
    context.findings.spend();
    const before = context.scope.copy();
    const round = child(context);
    for (const part of parts) walk(round, part);
    context.scope.merge(round.scope);
    if (context.scope.equals(before)) return UNKNOWN;
  }
}

function andOr(context: Context, { commands, operators }: Extract<SyntaxNode, { type: 'AndOr' }>): string {
  const { scope } = context;
  const start = scope.folders;
  let running = context;
  const outputs = commands.map((part, index) => {
    // After `||`, any of the earlier parts may be the one that failed.
    if (operators[index - 1] === '||') {
      scope.mayBeIn(start);
      running = child(context);
    }
    const output = walk(running, part);
    if (index > 0) scope.merge(running.scope);
    if (index === 0 || operators[index - 1] === '||') running = child(context);
    return output;
  });
  return outputs.join('\n');
}

function command(context: Context, node: Command): string {
  const words = wordsIn(context);
  const args = [...(node.name ? [node.name] : []), ...node.args].flatMap((word) =>
    word.type === 'Word' ? words.split(word) : [`${word.name}=${assigned(words, word)}`],
  );
  const assignments = node.prefix.filter((one) => one.type === 'Assignment');
  const inner = node.name && assignments.length > 0 ? child(context) : context;
  const readsLines = args[0] === 'read';
  for (const one of assignments) {
    const value = assigned(wordsIn(inner), one);
    if (!(readsLines && one.name === 'IFS')) assign(inner, one.name, value, node.name !== undefined);
  }
  const output = redirected(readsLines ? context : inner, node.redirects, (last) =>
    args.length > 0 ? context.run(last, args) : '',
  );
  // `A=1 cd x` still moves the shell.
  if (inner !== context && /^(cd|pushd|eval|export|builtin|command)$/.test(args[0] ?? ''))
    context.scope.merge(inner.scope);
  const printsNothing = /^(:|true|cat \/dev\/null|echo -n)?$/.test(args.join(' '));
  if (printsNothing && node.redirects.some(emptiesFile)) context.findings.ask('it empties a file');
  return args.length === 0 && node.redirects.length > 0 ? UNKNOWN : output;
}

const emptiesFile = (redirect: Redirection) =>
  redirect.type === 'Redirect' &&
  /^>\|?$/.test(redirect.operator) &&
  !/^\/dev\/|\.(log|tmp)$/.test(redirect.target?.value ?? '');

function assigned(words: Words, node: Extract<SyntaxNode, { type: 'Assignment' }>): string {
  if (node.value.type === 'Word' && !node.append && !node.index) return words.whole(node.value);
  words.visit(node);
  return UNKNOWN;
}

function redirected(
  context: Context,
  redirects: readonly Redirection[],
  run: (context: Context) => string,
): string {
  const words = wordsIn(context);
  let { input } = context;
  const outputs: string[] = [];
  for (const redirect of redirects) {
    const { descriptor, operator } = redirect;
    const isInput = !descriptor || (descriptor.type === 'FileDescriptor' && descriptor.value === 0);
    if (redirect.type !== 'Redirect') {
      const word =
        redirect.type === 'HereDoc'
          ? { text: '', value: redirect.body.text, parts: redirect.body.parts }
          : redirect.target;
      const text = word ? words.whole(word) : UNKNOWN;
      if (isInput) input = { text, literal: true };
      continue;
    }
    for (const target of redirect.target ? words.split(redirect.target) : [UNKNOWN]) {
      if (operator.endsWith('&') && /^(\d+-?|-)$/.test(target)) continue;
      if (/^\/dev\/(tcp|udp)\//.test(target))
        context.findings.ask('it opens a connection to another computer');
      else touch(context, operator === '<' ? 'read' : 'write', [target]);
      if (!operator.startsWith('<')) outputs.push(target);
      else if (isInput) input = { text: /^\/dev\/(tty|stdin|fd\/0)$/.test(target) ? TYPED : UNKNOWN };
    }
  }
  const { folders } = context.scope;
  const output = run({ ...context, input });
  for (const path of outputs.flatMap((target) =>
    folders.flatMap((from) => context.findings.resolve(target, from)),
  ))
    context.findings.wrote(path, output);
  return output;
}
