import { wordsOf } from '../text.ts';

/**
 * The rows of `table.ts` that count as work in the folder. A program stands alone in a row only if all that it does
 * is local. One that can also reach a service, or destroy work, is listed by its subcommands, and the others ask.
 */

const GIT_AND_CONTAINERS = `
  git add|commit|checkout|switch|merge|rebase|cherry-pick|revert|reset|stash|init|mv|rm|apply|am|bisect|worktree|submodule
  git format-patch|archive|bundle|notes|fsck|gc|sparse-checkout|update-index|hash-object|symbolic-ref
  git merge-tree|merge-file|write-tree|commit-tree|rerere|repack|verify-commit|verify-tag|verify-pack
  git interpret-trailers|patch-id|stripspace|show-index|fast-export|unpack-objects|index-pack|pack-objects|commit-graph|mktree
  git lfs install|track|untrack|ls-files|status|version|pull|fetch|checkout
  git branch|tag|remote *
  git branch -m|-c|-u|--set-upstream-to|--unset-upstream
  git diff|log|show --output|--ext-diff
  git restore --staged|-S
  hg|svn|jj status|st|diff|log|show|info|add|blame|annotate
  hg|jj commit|describe|new
  docker|podman ps|images|logs|version|info|build|run|exec|start|stop|restart|compose|cp|tag
  docker|podman stats|top|port|history|wait|diff|save|load
  docker|podman image|container|volume|network ls|list
  docker|podman image inspect|history
  docker|podman system df|info
  docker|podman buildx build|bake|ls|inspect|du|version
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
  tshy|zshy|unbuild|obuild|downlevel-dts|dts-generator|webpack-dev-server|dpdm|doctoc|jsdoc2md|conventional-changelog|auto-changelog
  napi|vitepress|vuepress|tsdx build|dev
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
  xcodebuild -list|-version|-showsdks|-showBuildSettings
  gcc-ar|gccgo|gdc|g77|f77|f95|flang|flang-new|ifort|ifx|icx|icpx|hipcc|ptxas|cuobjdump|nvdisasm|mpic++|mpifort|musl-gcc|sdcc|ccomp
  cc65|ca65|ld65|cl65|dasm|xa|z80asm|pasmo|rgbasm|rgblink|rgbfix|fasm|as86|ld86|bcc|macro11|dtc|mkimage|elfedit|dwarfdump|pahole
  ld.lld|ld.gold|ld.bfd|wasm-ld|llvm-as|llvm-dis|llvm-link|llvm-ar|llvm-nm|llvm-objdump|llvm-objcopy|llvm-readelf|llvm-readobj|llvm-mc
  llvm-mca|llvm-size|llvm-strip|llvm-symbolizer|llvm-dwarfdump|llvm-tblgen|llvm-lit|filecheck|mlir-opt|mlir-translate|dsymutil|lipo
  install_name_tool|autoheader|autoupdate|gperf|re2c|ragel|byacc|lemon|menhir|ocamllex|ocamlyacc|ocamldep|ocamlbuild|alex|qmake|moc|uic|rcc
  valac|gnatbind|gnatlink|gnatprove|gprbuild|gprclean|mlton|polyc|fsharpc|vbc|ilasm|ildasm|groovyc|kotlinc-jvm|jmod|jpackage|dialyzer
  purs|rescript|haxe|ponyc|chpl|futhark|fennel|moonc|coffee|glslc|glslangvalidator|spirv-val|spirv-opt|spirv-dis|spirv-cross|dxc|naga
  wasm-bindgen|wasm-objdump|wasm-validate|wasm-strip|wasm-tools|wasm2c|vyper|slither|circom|capnp|grpc_tools.protoc|stubgen|pyreverse|2to3
  callgrind_annotate|cg_annotate|ms_print|bloaty|etags|indent|astyle|uncrustify|include-what-you-use|cmake-format|buildifier|nixfmt|fourmolu
  perltidy|perlcritic|podchecker|pod2man|pod2text|fprettify|selene|revive|errcheck|gocyclo|benchstat|go-junit-report|pmd|spotbugs|lizard
  deptry|interrogate|pydoclint|docformatter|mdformat|djlint|toml-sort|validate-pyproject|check-manifest|check-jsonschema|lint-imports|ruby-lsp
  htmlhint|html-validate|remark|textlint|type-coverage|ts-jest|tsc-alias|uglifyjs|cleancss|quicktype|json2ts|tree-sitter|xcodegen|xcpretty|xcbeautify
  aapt|aapt2|d8|zipalign|apkanalyzer|jsonnet|jsonnetfmt|dhall|terraform-docs|kube-linter|kube-score|oapi-codegen|controller-gen
  odin|alr|spago|dub|roc|tinygo|scarb|nargo|scala-cli|mill|xmake|pio|platformio|arduino-cli|idf.py|west build|compile|check|fmt
  spago|dub|odin|scarb|nargo|scala-cli|tinygo test
  raco make|test|exe
  redocly|spectral lint|bundle|build-docs
  opa|cue fmt|test|check|vet
  promtool check|test
  conftest test|verify
  happy *.y
  twine check
  cap sync|copy|ls|doctor
  xcrun simctl list
  xcrun --show-sdk-path|--show-sdk-version|--find
  xcode-select -p|--print-path
  adb devices|logcat|version`;

const PACKAGE_MANAGERS = `
  npm|pnpm|yarn|bun ls|list|ll|why|explain|outdated|audit|view|info|show|search|pack|init|pkg|root|bin|prefix|version|fund|doctor|query
  npm|pnpm|yarn|bun t|dedupe|prune|rebuild|link|licenses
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
  tape|borp|uvu|qunit|nodeunit|tstyche|web-test-runner|tap-spec|oxfmt|jshint|tslint|eclint|editorconfig-checker|snazzy
  gotestsum|ginkgo|busted|mutmut|stryker|tsd
  eslint|prettier|biome|oxlint|stylelint|standard|xo|dprint|knip|madge|depcheck|depcruise|ts-prune|jscpd|publint|attw|size-limit|commitlint
  ruff|black|isort|mypy|pyright|basedpyright|ty|pyre|flake8|pylint|pyflakes|pycodestyle|pydocstyle|autopep8|autoflake|yapf|pyupgrade
  bandit|vulture|radon|pip-audit|rubocop|standardrb|brakeman|reek|srb|phpstan|psalm|phpcs|phpcbf|php-cs-fixer|pint|rector
  golangci-lint|staticcheck|golint|govulncheck|gosec|clang-format|clang-tidy|cppcheck|cpplint|ktlint|detekt|checkstyle|scalafmt|google-java-format
  swiftlint|swiftformat|hlint|ormolu|ocamlformat|stylua|luacheck|shellcheck|shfmt|hadolint|yamllint|actionlint|tflint|cfn-lint|ansible-lint
  markdownlint|markdownlint-cli2|vale|cspell|codespell|typos|aspell|jsonlint|ajv|taplo|sqlfluff|sqlformat|kubeconform|ast-grep|difft|delta
  playwright test|show-report|show-trace|codegen
  cypress run|open|verify
  nyc|c8 report|merge|instrument|check-coverage
  perf report|annotate|script|list|diff
  py-spy dump
  coverage report|html|xml|json|lcov|annotate|combine|erase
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
  tex|latex|pdflatex|xelatex|lualatex|latexmk|tectonic|bibtex|biber|makeindex|kpsewhich|chktex|dvips|dvipdf|dot|neato|plantuml|mmdc
  pdftotext|pdftoppm|pdftocairo|pdfinfo|pdfimages|pdffonts|pdfunite|pdfseparate|pdfgrep|pdftk|qpdf|mutool|gs|ps2pdf|ocrmypdf|tesseract
  wkhtmltopdf|weasyprint|libreoffice|soffice|antiword|docx2txt`;

const DATA_AND_MEDIA = `
  ffmpeg|ffprobe|sox|soxi|lame|flac|mediainfo|exiftool|convert|magick|mogrify|identify|montage|composite|compare|gm|vips|inkscape
  rsvg-convert|optipng|pngquant|oxipng|jpegoptim|cwebp|dwebp|gifsicle|potrace|povray|openscad|qrencode|zbarimg|fc-list
  7z|7za|7zr|unrar|unar|zstd|unzstd|lz4|lzma|brotli|pigz|cpio|cabextract|zipinfo|unsquashfs|mksquashfs|genisoimage|xorriso|isoinfo|binwalk
  xmllint|xmlstarlet|xsltproc|tidy|iconv|uchardet|unix2dos|sd|diff3|sdiff|colordiff|diffstat|csplit|shuf|tsort|numfmt|unexpand|pr
  bc|dc|factor|units|datamash|mlr|xsv|qsv|csvcut|csvgrep|csvstat|csvlook|csvjson|csvsort|csvjoin|in2csv|parquet-tools|b2sum|md5|uuidgen
  h5dump|h5ls|ncdump|ncgen|cdo|gdalinfo|gdal_translate|gdalwarp|ogrinfo|samtools|bcftools|bedtools|bwa|bowtie2|minimap2|seqkit|seqtk
  tabix|bgzip|fastqc|blastn|blastp|makeblastdb|mafft|obabel|gmx|z3|cvc5|minisat|glpsol|qemu-img|nbconvert|jupytext|nbstripout
  rename|uconv|recode|xdelta3|lzip|lzop|compress|uncompress|sha224sum|sha384sum|sum|ghostscript|vcftools
  spacy train|evaluate|convert|debug|info|validate|init
  jupyter nbconvert|execute
  jupyter kernelspec list
  plink --bfile|--file|--vcf
  dvc status|diff|add|init|dag|repro|metrics|params
  openssl dgst|sha1|sha256|sha512|md5|rand|base64|x509|verify|req|crl|asn1parse|list|ciphers
  gpg|gpg2 --verify|--list-keys|--fingerprint|-c|--symmetric`;

const PROOFS_AND_SOLVERS = `
  coqchk|coqdep|coqdoc|coq_makefile|rocq|leanc|idris|idris2|dafny|boogie|why3|fstar|frama-c|cbmc|esbmc|kani|verus|tlapm|tlc|pcal|sany|nusmv|nuxmv
  metamath|proverif|tamarin-prover|vampire|eprover|prover9|mace4|alt-ergo|cvc4|yices|yices-smt2|boolector|bitwuzla|mathsat|stp
  cadical|kissat|glucose|picosat|cryptominisat5|drat-trim|clingo|gringo|souffle|minizinc|cbc|clp|scip|highs|lp_solve|ipopt|csdp
  isabelle build|version
  sby|nextpnr-ice40|nextpnr-ecp5|icepack|icetime|ecppack|sv2v|verible-verilog-lint|verible-verilog-format|nvc|vcd2fst|fst2vcd|xyce`;

const GAMES = `
  stockfish|fairy-stockfish|gnuchess|crafty|lc0|fruit|glaurung|phalanx|sjeng|toga2|pgn-extract|polyglot|gnugo|leelaz|pachi|gnushogi
  katago gtp|analysis|benchmark
  pmars|qqwing|fc-solve|bgolly|frotz|dfrotz|glulxe|inform6|figlet|cowsay`;

/** Crypto, forensics and reverse engineering. A file that may hold a secret still asks by its name. */
const FILE_ANALYSIS = `
  rabin2|rasm2|rahash2|radiff2|rafind2|rax2|rz-bin|rz-asm|ndisasm|cstool|checksec|ropgadget|ropper|one_gadget|retdec-decompiler|upx|readpe|scanelf
  eu-readelf|eu-nm|jadx|apktool|baksmali|smali|d2j-dex2jar|dexdump|procyon|cfr|ilspycmd|monodis|uncompyle6|decompyle3|pycdc|pycdas|yara|capa|floss
  foremost|scalpel|bulk_extractor|mmls|mmcat|fls|fsstat|icat|istat|ils|ifind|ffind|blkls|blkcat|img_stat|tsk_recover|mactime|ewfinfo|dumpe2fs
  ssdeep|hashdeep|md5deep|rhash|b3sum|xxhsum|crc32|steghide|stegseek|zsteg|outguess|pngcheck|jpeginfo|exiv2|olevba|oleid|pdfid|pdf-parser|capinfos|editcap|mergecap
  john|zip2john|rar2john|7z2john|7z2john.pl|pdf2john|office2john|hashcat|hashid|fcrackzip|pdfcrack|bkcrack|xortool|fplll|yafu|msieve|primesieve
  tshark|tcpdump -r
  ssh-keygen -l
  openssl enc|version|prime|speed|md4|sha384|ripemd160`;

const SCIENCE = `
  blastx|tblastn|tblastx|blastdbcmd|hmmsearch|hmmscan|hmmbuild|hmmpress|muscle|clustalo|clustalw|iqtree|iqtree2|raxml-ng|fasttree|bowtie|bowtie2-build
  hisat2|hisat2-build|bwa-mem2|kallisto|salmon|featurecounts|stringtie|fastp|cutadapt|trimmomatic|multiqc|spades.py|megahit|flye|prodigal|prokka|freebayes
  picard|plink2|mosdepth|gffread|cd-hit|vsearch|jellyfish|primer3_core|oligotm|ntthal|rnafold|needle|transeq|mkdssp|tmalign|vina|packmol|antechamber
  tleap|sander|cpptraj|lmp|lmp_serial|lmp_mpi|namd2|namd3|xtb|psi4|nwchem|cp2k|pw.x|abinit|mopac|gmsh|tetgen|ccx|elmersolver|freefem++|blockmesh|simplefoam
  ncks|ncra|ncrcat|ncap2|ncatted|nccopy|h5diff|h5repack|h5stat|grib_ls|grib_dump|wgrib2|gdaldem|gdal_rasterize|gdal_merge.py|gdal_calc.py|gdalbuildvrt
  gdaltransform|cs2cs|proj|projinfo|tippecanoe|osmium|mapshaper|fitsinfo|fitsheader|dcmdump|dcm2niix|stanc|stansummary|jags|fasttext|spm_train|spm_encode
  svm-train|svm-predict|svm-scale|llama-quantize|llama-bench|trtexec|onnxsim|csvclean|csvformat|csvstack|csvtk|gron|jo|htmlq|qalc|num-utils
  lilypond|abc2midi|midicsv|csvmidi|fluidsynth|timidity|oggenc|oggdec|opusenc|opusdec|metaflac|mkvmerge|mkvinfo|mkvextract|mp4box|x264|x265|aubio
  avifenc|cjxl|djxl|cjpeg|djpeg|jpegtran|tiffinfo|tiffcp|dcraw|pngtopnm|pnmtopng|pnmtojpeg|ppmtopgm|pamfile|pamscale|pnmfile|assimp|admesh|meshlabserver
  pdftohtml|pdftops|pdfdetach|pdfcrop|pdfjam|pdf2svg|pdf2txt.py|img2pdf|djvutxt|ebook-convert|epubcheck|catdoc|unrtf|odt2txt|xlsx2csv|ssconvert|html2text
  latexdiff|texcount|detex|lacheck|dvisvgm|dvipng|pdftex|xetex|luatex|makeinfo|rst2html|mandoc|nroff|troff|cmark|hunspell|fdp|sfdp|circo|twopi|ttx|pyftsubset`;

const THIS_COMPUTER = `
  ps|kill|man|mktemp|top|pstree|pidof|lsof|fuser|netstat|vmstat|iostat|mpstat|lsblk|lspci|lsusb|lsmod|findmnt|lsb_release|sw_vers|wait-on
  ss|nvidia-smi|ifconfig|journalctl|dmesg|who|w|getfacl|lsattr|mkfifo|pg_isready|pg_config|getent
  stty|infocmp|tic|ipcs|lslocks|lsmem|lstopo|pmap|pidstat|namei|filefrag
  pg_ctl status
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
  PROOFS_AND_SOLVERS,
  GAMES,
  FILE_ANALYSIS,
  SCIENCE,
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
    java|kotlin|scala|groovy|clojure|elixir|escript|runghc|mono|wasmtime|vite-node
    timeit|nodemon|ts-node-dev|air|electron|papermill|snakemake|dlv|lli|wasm3|iwasm|qjs|cobcrun|sage|gap|maxima|singular|blender|godot|love
    qemu-system-x86_64|qemu-system-i386|qemu-system-arm|qemu-system-aarch64|qemu-system-riscv32|qemu-system-riscv64|qemu-system-mips
    qemu-system-mipsel|qemu-system-ppc|qemu-system-ppc64|qemu-system-sparc|qemu-system-m68k|qemu-system-s390x
    qemu-x86_64|qemu-i386|qemu-arm|qemu-aarch64|qemu-riscv32|qemu-riscv64|qemu-mips|qemu-mipsel|qemu-ppc|qemu-ppc64le
    dosbox|dosbox-x|dosbox-staging|dosemu|bochs|bximage|renode|renode-test|gxemul|spim|spike|gem5.opt|simavr|sim65|mame|x64sc|fceux|mgba|mednafen
    cmake|ninja|meson|scons|tox|nox|uvicorn|gunicorn|hypercorn|daphne|puma|rackup|tensorboard
    cargo|go|swift|dotnet|zig|dart|flutter|deno|bazel|bazelisk|stack|cabal|gleam|crystal|lein|streamlit|fastapi run|r|dev|watch|serve
    dune|lake exec|exe
    bun|deno|swift|dart|dotnet *.ts|*.tsx|*.js|*.mjs|*.swift|*.dart|*.dll
    react-native start|run-ios|run-android|bundle
    gp -q|--quiet
    jupyter notebook|lab
    notebook|jupyterlab|jupyter-notebook|jupyter-lab
    manage.py|django-admin shell -c|--command
    alembic upgrade|revision|current|history|heads|check|show|init|merge
    prisma generate|format|validate|init|studio
    prisma migrate dev|status|diff
    prisma db pull|seed
    drizzle-kit|sqlc generate|check|migrate|studio|compile|vet
    sqlx|diesel migrate|migration run|add|generate|info|list`,

  /** A Python script, or a module after `-m`. */
  python: `
    coverage run
    pdb|cprofile|trace|memray|scalene|kernprof|pyinstrument|viztracer|torchrun`,

  /** Commands of its own, from a file or a prompt, where `!` starts a shell command. */
  console: `
    gnuplot|ngspice|r2|radare2|rizin|hercules
    pdp1|pdp4|pdp7|pdp8|pdp9|pdp10|pdp11|pdp15|vax|vax780|microvax3900|altair|altairz80|hp2100|i1401|i1620|i7094|ibm1130|h316|dgnova`,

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
    scan-build|bear|intercept-build|emconfigure|emmake|compute-sanitizer
    py-spy record|top
    tox exec|e
    cmake env|time -E
    nyc|c8|heaptrack
    strace|ltrace|valgrind|xvfb-run|mpirun|mpiexec|cross-env|ccache|watchexec|entr|corepack`,
};

export type Runner = keyof typeof RUNNERS;
