import { isInside } from '../../paths.ts';
import { baseName, isUnknown, wordsOf } from '../text.ts';
import { child, type Invocation, placesOf, UNKNOWN_PROGRAM } from './context.ts';
import { namesLocalWork } from './names.ts';
import { isOption, lookUp } from './rows.ts';

/** Where a package manager puts programs inside a project. */
const DEPENDENCIES = /\/(node_modules|(site|dist)-packages|\.tox|\.pixi|(vendor|[^/]*env[^/]*)\/bin)\//;

/**
 * Tells the session's own code from an installed program. Outside the session's folder and the temporary one, a file
 * counts only if this command wrote it or its name says that it is local, as `configure` does.
 */
export function isOwnFile(call: Invocation, file: string): boolean {
  const { folder, written } = call.findings;
  return placesOf(call, file).every((path) => {
    if (isInside(path, folder)) return !DEPENDENCIES.test(path.slice(folder.length));
    if (DEPENDENCIES.test(path)) return false;
    if (/^(\/private)?(\/var)?\/tmp\//.test(path) || written.has(path)) return true;
    return !/\/s?bin\//.test(path) && namesLocalWork(path.replace(/\.\w+$/, ''));
  });
}

/** Anyone can publish `@acme/jest`, so a scoped package counts as a tool only by its whole name. */
const PACKAGE_PROGRAMS = new Map(
  wordsOf(`@11ty/eleventy=eleventy @angular/cli=ng @arethetypeswrong/cli=attw @ast-grep/cli=ast-grep @babel/cli=babel
  @biomejs/biome=biome @bufbuild/buf=buf @capacitor/cli=cap @changesets/cli=changeset @commitlint/cli=commitlint
  @cucumber/cucumber=cucumber-js @graphql-codegen/cli=graphql-codegen @marp-team/marp-cli=marp @mermaid-js/mermaid-cli=mmdc
  @microsoft/api-extractor=api-extractor @nestjs/cli=nest @openapitools/openapi-generator-cli=openapi-generator-cli
  @playwright/test=playwright @redocly/cli=redocly @rspack/cli=rspack @stoplight/spectral-cli=spectral @swc/cli=swc
  @stryker-mutator/core=stryker @tailwindcss/cli=tailwindcss @tauri-apps/cli=tauri @typescript/native-preview=tsgo
  typescript=tsc`).map((pair) => pair.split('=') as [string, string]),
);
/** Likewise for Go, by the start of the module's path. */
const GO_TOOL_MAKERS =
  wordsOf(`golang.org/x/ honnef.co/go/ mvdan.cc/ go.uber.org/mock/ gotest.tools/ github.com/golang/
  github.com/golangci/ github.com/google/wire/ github.com/a-h/templ/ github.com/onsi/ github.com/securego/
  github.com/sqlc-dev/ github.com/swaggo/`);

/** Judges the program of a package, such as `jest@29`, `@biomejs/biome` or `golang.org/x/tools/cmd/stringer`. */
export function runsPackage(call: Invocation, spec: string, args: string[]): void {
  const name = spec.replace(/(?<=.)@[^:/]*$/, '');
  const program = PACKAGE_PROGRAMS.get(name) ?? name.replace(/^.*[/:]/, '');
  const isKnownMaker =
    !/[/:]/.test(name) ||
    PACKAGE_PROGRAMS.has(name) ||
    GO_TOOL_MAKERS.some((maker) => name.startsWith(maker)) ||
    lookUp(program, args, call.own)?.own;
  if (!isKnownMaker) call.findings.ask(UNKNOWN_PROGRAM);
  call.run(child(call), [program, ...args]);
}

/** `npm init vite` runs the package `create-vite`, and `npm init @acme/app` runs `@acme/create-app`. */
export function runsInitializer(call: Invocation, words: string[]): void {
  const [spec, ...args] = words.slice(
    Math.max(
      0,
      words.findIndex((word) => !isOption(word)),
    ),
  );
  if (spec !== undefined && !isOption(spec))
    runsPackage(call, spec.replace(/^(@[^/]+\/)?/, '$1create-'), args);
}

/** Judges a file that `isOwnFile` refused, and that an interpreter is given, as the program that it belongs to. */
export function runsInstalledFile(call: Invocation, file: string, args: string[]): void {
  const [, spec] =
    /.*(?:node_modules|(?:site|dist)-packages)\/(?:\.bin\/)?((?:@[^/]+\/)?[^/]+)/.exec(file) ?? [];
  if (spec && !isUnknown(spec)) runsPackage(call, spec, args);
  else call.run(child(call), [baseName(file).replace(/(-[\d.]+)?\.jar$|\.phar$/, ''), ...args]);
}
