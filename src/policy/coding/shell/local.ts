import { wordsOf } from '../text.ts';

/**
 * The rows of `table.ts` that count as work in the folder. A program stands alone in a row only if all that it does
 * is local. One that can also reach a service, or destroy work, is listed by its subcommands, and the others ask.
 */

const GIT_AND_CONTAINERS = `
  git add|commit|checkout|switch|merge|rebase|cherry-pick|revert|reset|stash|init|mv|rm|apply|am|bisect|worktree|submodule
  git format-patch|archive|bundle|notes|fsck|gc|sparse-checkout|update-index|hash-object|symbolic-ref
  git merge-tree|merge-file|write-tree|commit-tree|rerere|repack|verify-commit|verify-tag|verify-pack
  git lfs install|track|untrack|ls-files|status|version|pull|fetch|checkout
  git branch|tag|remote *
  git branch -m|-c|-u|--set-upstream-to|--unset-upstream
  git diff|log|show --output|--ext-diff
  git restore --staged|-S
  hg|svn|jj status|st|diff|log|show|info|add|blame|annotate
  hg|jj commit|describe|new
  docker|podman ps|images|logs|version|info|build|buildx|run|exec|start|stop|restart|compose|cp|tag
  docker|podman stats|top|port|history|wait|diff|save|load
  docker|podman image|container|volume|network ls|list
  docker|podman image inspect|history
  docker|podman system df|info
  docker|podman volume|network create|inspect
  docker|podman context ls|list|show
  docker|podman compose config -q|--quiet|--services
  docker-compose`;

const LANGUAGES = `
  gcc|g++|cc|c++|cpp|clang|clang++|tcc|gfortran|nvcc|mpicc|mpicxx|mpif90|emcc|em++|as|nasm|yasm|ld|lld|llc|opt|ar|ranlib|strip|objcopy
  rustc|rustfmt|rustdoc|javac|javap|javadoc|jar|jdeps|kotlinc|scalac|swiftc|ghc|ocamlc|ocamlopt|ocamlfind|erlc|elixirc|fpc|cobc
  gnatmake|dmd|ldc2|luac|cython|cythonize|f2py|mcs|csc|solc|coqc|agda|lean|iverilog|vvp|verilator|yosys|ghdl|wat2wasm|wasm2wat|wasm-opt
  flex|bison|yacc|lex|m4|swig|protoc|flatc|thrift|antlr4|autoconf|automake|autoreconf|aclocal|libtoolize|pkg-config|pkgconf|llvm-config
  ldd|otool|addr2line|c++filt|ctags|cscope|gcov|gcovr|lcov|genhtml|gprof|llvm-cov|llvm-profdata|patchelf|python-config|python3-config
  tsc|tsgo|vue-tsc|svelte-check|esbuild|swc|babel|rollup|rolldown|webpack|webpack-cli|rspack|parcel|tsup|tsdown|terser|browserify|vite
  sass|lessc|postcss|tailwindcss|svgo|graphql-codegen|openapi-typescript|openapi-generator|openapi-generator-cli|orval|patch-package
  create-vite|create-next-app|create-react-app|create-vue|create-astro|husky|lint-staged|pyinstaller|nuitka|virtualenv|deactivate
  gofmt|goimports|gofumpt|mockgen|mockery|stringer|swag|templ|wire|gopls|pip-compile|pipdeptree|cbindgen|bindgen
  npm-check-updates|ncu|syncpack|sort-package-json|license-checker|expo-doctor|source-map-explorer|api-extractor|plop|hygen|jscodeshift
  shadcn|shadcn-ui add|init|diff
  cargo test|t|build|b|check|c|clippy|bench|fmt|doc|tree|nextest|clean|fix|new|init|metadata|package|vendor|remove|rm|generate-lockfile
  cargo expand|audit|deny|outdated|machete|udeps|insta|llvm-cov|tarpaulin|miri|fuzz|mutants|bloat|rustc|search|info|locate-project
  cargo flamegraph|asm|hack|msrv|semver-checks|sort|criterion|about|pkgid
  go test|build|vet|fmt|doc|generate|list|env|mod|work|fix|clean
  go tool pprof|cover|trace|vet|nm|objdump|compile
  swift test|build|format
  swift package resolve|update|init|describe|clean|show-dependencies|dump-package
  dotnet test|build|clean|format|new|sln|list|pack|remove
  dotnet --info|--list-sdks|--list-runtimes
  dotnet ef migrations add|list|script
  zig test|build|fmt|build-exe|build-lib|cc|init|env
  dart|flutter test|build|analyze|format|fix|compile|create|doctor|clean|gen-l10n|devices
  bazel|bazelisk|buck2 test|build|query|cquery|info|coverage|clean
  deno test|check|fmt|lint|bench|doc|info|compile|coverage|init
  stack|cabal|dune|lake|gleam|elm|nim|nimble|crystal|shards|rebar3|lein test|build|make|c|compile|check|clean|format|fmt|runtest|eunit|new|init
  wasm-pack|maturin|hatch|flit|pdm|poetry|uv|rye|gem|buf build|develop|test|check|lint|fmt|format|generate
  nix build|fmt
  nix flake check|show
  forge|hardhat|anchor|truffle build|compile|test|fmt|coverage|clean|snapshot
  xcodebuild build|test|clean|analyze
  xcodebuild -list|-version|-showsdks|-showBuildSettings`;

const PACKAGE_MANAGERS = `
  npm|pnpm|yarn|bun ls|list|ll|why|explain|outdated|audit|view|info|show|search|pack|init|pkg|root|bin|prefix|version|fund|doctor|query
  npm|pnpm|yarn|bun dedupe|prune|rebuild|link|licenses
  npm|pnpm|yarn config get registry|prefix|cache
  npm cache verify|ls
  yarn workspaces list|info
  bun pm ls|bin
  pip list|show|freeze|check|inspect|index|wheel|debug
  pip|uv cache dir|info|list
  uv|poetry|pdm|pipenv|rye venv|init|new|tree|show|list|graph|export|requirements|version
  uv pip list|show|freeze|check|tree|compile
  uv python|tool list|find|pin|dir
  poetry env info|list|use|activate
  conda|mamba|micromamba activate|deactivate|list|info|search
  conda|mamba|micromamba env list|export
  pipx|gem|bundle|composer|opam|luarocks list|show|info|search|outdated|check|which|env|audit|lock|init|validate|dump-autoload|why
  rustup|nvm|fnm|pyenv|rbenv|asdf|mise show|use|ls|list|current|which|versions|local
  rustup toolchain|target|component list
  corepack enable|prepare|use
  apt|apt-get|dnf|yum|apk|brew list|search|show|info|policy
  apt-cache|dpkg-query|dpkg-deb
  dpkg -l|-L|-s|-S|--list|--print-architecture|--get-selections
  rpm -q
  brew --prefix
  brew services list`;

const CHECKERS = `
  pytest|py.test|unittest|doctest|nose2|behave|vitest|jest|mocha|ava|tap|jasmine|karma|cucumber|cucumber-js|rspec|phpunit|pest|ctest|bats|prove
  gotestsum|ginkgo|busted|mutmut|stryker|tsd
  eslint|prettier|biome|oxlint|stylelint|standard|xo|dprint|knip|madge|depcheck|depcruise|ts-prune|jscpd|publint|attw|size-limit|commitlint
  ruff|black|isort|mypy|pyright|basedpyright|ty|pyre|flake8|pylint|pyflakes|pycodestyle|pydocstyle|autopep8|autoflake|yapf|pyupgrade
  bandit|vulture|radon|pip-audit|rubocop|standardrb|brakeman|reek|srb|phpstan|psalm|phpcs|phpcbf|php-cs-fixer|pint|rector
  golangci-lint|staticcheck|golint|govulncheck|gosec|clang-format|clang-tidy|cppcheck|cpplint|ktlint|detekt|checkstyle|scalafmt|google-java-format
  swiftlint|swiftformat|hlint|ormolu|ocamlformat|stylua|luacheck|shellcheck|shfmt|hadolint|yamllint|actionlint|tflint|cfn-lint|ansible-lint
  markdownlint|markdownlint-cli2|vale|cspell|codespell|typos|aspell|jsonlint|ajv|taplo|sqlfluff|sqlformat|kubeconform|ast-grep|difft|delta
  playwright test|show-report|show-trace|codegen
  cypress run|open|verify
  semgrep scan
  semgrep --config
  trivy|gitleaks|osv-scanner fs|config|detect|scan
  pre-commit|lefthook run|install|autoupdate|validate-config
  kubectl kustomize|version
  kubectl config current-context|get-contexts
  kustomize build
  terraform|tofu fmt|validate|version|providers|graph
  helm lint|template|version|create|package|dependency
  cdk|sam|pulumi synth|build|validate|version
  dbt parse|deps
  ansible-playbook --syntax-check
  nginx -t`;

const SITES_AND_DOCUMENTS = `
  next|nuxt|nuxi|astro|remix|react-router|gatsby|ng|nest|react-scripts|vue-cli-service|storybook|expo|tauri build|dev|start|serve|preview
  next|nuxt|nuxi|astro|react-router|ng|nest|react-scripts|vue-cli-service|expo test|lint|check|typecheck|typegen|generate|g|info|prebuild
  svelte-kit|astro sync
  mkdocs|jekyll|mdbook|docusaurus|vitepress|zola|quarto|hugo build|serve|server|dev|new|render|check
  hugo --minify|--gc
  changeset add|status|version
  sphinx-build|sphinx-apidoc|sphinx|doxygen|typedoc|jsdoc|pdoc|yard|asciidoctor|pandoc|typst|eleventy|marp|groff|msgfmt|xgettext|msgmerge
  tex|latex|pdflatex|xelatex|lualatex|latexmk|tectonic|bibtex|biber|makeindex|kpsewhich|chktex|dvips|dvipdf|dot|neato|plantuml|mmdc|gnuplot
  pdftotext|pdftoppm|pdftocairo|pdfinfo|pdfimages|pdffonts|pdfunite|pdfseparate|pdfgrep|pdftk|qpdf|mutool|gs|ps2pdf|ocrmypdf|tesseract
  wkhtmltopdf|weasyprint|libreoffice|soffice|antiword|docx2txt`;

const DATA_AND_MEDIA = `
  ffmpeg|ffprobe|sox|soxi|lame|flac|mediainfo|exiftool|convert|magick|mogrify|identify|montage|composite|compare|gm|vips|inkscape
  rsvg-convert|optipng|pngquant|oxipng|jpegoptim|cwebp|dwebp|gifsicle|potrace|povray|openscad|qrencode|zbarimg|fc-list
  7z|7za|7zr|unrar|unar|zstd|unzstd|lz4|lzma|brotli|pigz|cpio|cabextract|zipinfo|unsquashfs|mksquashfs|genisoimage|xorriso|isoinfo|binwalk
  xmllint|xmlstarlet|xsltproc|tidy|iconv|uchardet|unix2dos|envsubst|sd|diff3|sdiff|colordiff|diffstat|csplit|shuf|tsort|numfmt|unexpand|pr
  bc|dc|factor|units|datamash|mlr|xsv|qsv|csvcut|csvgrep|csvstat|csvlook|csvjson|csvsort|csvjoin|in2csv|parquet-tools|b2sum|md5|uuidgen
  h5dump|h5ls|ncdump|ncgen|cdo|gdalinfo|gdal_translate|gdalwarp|ogrinfo|samtools|bcftools|bedtools|bwa|bowtie2|minimap2|seqkit|seqtk
  tabix|bgzip|fastqc|blastn|blastp|makeblastdb|mafft|obabel|gmx|z3|cvc5|minisat|glpsol|qemu-img|nbconvert|jupytext|nbstripout
  rename|uconv|recode|xdelta3|lzip|lzop|compress|uncompress|sha224sum|sha384sum|sum|ghostscript|plink|vcftools
  spacy train|evaluate|convert|debug|info|validate|init
  jupyter nbconvert|execute|kernelspec
  dvc status|diff|add|init|dag|repro|metrics|params
  openssl dgst|sha1|sha256|sha512|md5|rand|base64|x509|verify|req|crl|asn1parse|list|ciphers
  gpg|gpg2 --verify|--list-keys|--fingerprint|-c|--symmetric`;

const THIS_COMPUTER = `
  ps|kill|man|mktemp|top|pstree|pidof|lsof|fuser|netstat|vmstat|iostat|mpstat|lsblk|lspci|lsusb|lsmod|findmnt|lsb_release|sw_vers|wait-on
  ss|nvidia-smi|ifconfig|journalctl|dmesg|who|w|getfacl|lsattr|mkfifo|pg_isready|pg_config|getent
  ldconfig -p
  redis-cli ping
  fdisk|sfdisk -l|--list
  mount
  systemctl status|is-active|is-enabled|list-units|list-unit-files|list-timers
  service --status-all
  service * status
  crontab -l
  ip a|addr|route|link`;

/** These take files, filters and names, so `cargo test delete_user` deletes nothing. */
export const LOCAL_TOOLS = [
  GIT_AND_CONTAINERS,
  LANGUAGES,
  PACKAGE_MANAGERS,
  CHECKERS,
  SITES_AND_DOCUMENTS,
  DATA_AND_MEDIA,
  THIS_COMPUTER,
].join('');

/** Modules for `python -m` that work on files. A program of the same name, such as `platform`, may not. */
export const PYTHON_MODULES =
  wordsOf(`venv ensurepip site sysconfig platform build compileall py_compile tokenize ast dis
  zipfile tarfile zipapp pydoc pstats calendar uuid pickletools`);

/** These run something else, by what follows the row's words. */
export const RUNNERS = {
  /** The folder's code, whose arguments are judged by their names. */
  code: `
    java|kotlin|scala|groovy|clojure|elixir|escript|runghc|ocaml|racket|guile|sbcl|swipl|tclsh|octave|mono|luajit|wasmtime|vite-node
    gdb|lldb|pdb|cprofile|timeit|trace|coverage|nyc|c8|nodemon|ts-node-dev|air|electron|papermill|snakemake|torchrun
    dlv|py-spy|memray|scalene|kernprof|heaptrack|spim|qemu-system-x86_64|qemu-system-i386|qemu-system-arm|qemu-system-aarch64
    qemu-system-riscv64|qemu-arm|qemu-aarch64|qemu-riscv64
    cmake|ninja|meson|scons|tox|nox|uvicorn|gunicorn|hypercorn|daphne|puma|rackup|tensorboard
    cargo|go|swift|dotnet|zig|dart|flutter|deno|bazel|bazelisk|stack|cabal|gleam|crystal|lein|streamlit|fastapi run|r|dev|watch|serve
    dune|lake exec|exe
    bun|deno|swift|dart|dotnet *.ts|*.tsx|*.js|*.mjs|*.swift|*.dart|*.dll
    jupyter notebook|lab
    notebook|jupyterlab|jupyter-notebook|jupyter-lab
    manage.py|django-admin shell -c|--command
    alembic upgrade|revision|current|history|heads|check|show|init|merge
    prisma generate|format|validate|init|studio
    prisma migrate dev|status|diff
    prisma db pull|seed
    drizzle-kit|sqlc generate|check|migrate|studio|compile|vet
    sqlx|diesel migrate|migration run|add|generate|info|list`,

  /** One task, and then its arguments. The task may also be an installed program, as in `yarn jest`. */
  task: `
    npm|pnpm|yarn|bun|just|mix|nx|rails|flask|artisan|manage.py|django-admin|knex|sequelize|sequelize-cli|typeorm|invoke|poe
    npm|pnpm|yarn|bun|composer|pdm|hatch|pipenv|pixi|rye|mise|nx|lerna run|run-script
    composer test|lint
    deno task
    cargo xtask|make
    yarn workspace *
    yarn workspace * run
    yarn workspaces foreach|run`,

  /** Any number of tasks. */
  tasks: `
    make|gmake|task|rake|gradle|gradlew|mvn|mvnw|ant|sbt|turbo|gulp|grunt|npm-run-all|run-s|run-p`,

  /** A whole command. */
  command: `
    uv|poetry|conda|mamba|micromamba run
    npm|pnpm|yarn|bundle|composer|lerna|rbenv|pyenv|asdf|opam|stack|cabal exec
    rustup run *
    perf stat|record
    strace|ltrace|valgrind|xvfb-run|mpirun|mpiexec|cross-env|ccache|watchexec|entr|corepack`,
};

export type Runner = keyof typeof RUNNERS;
