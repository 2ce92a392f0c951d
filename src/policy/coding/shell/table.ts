import { LOCAL_TOOLS } from './local.ts';

/**
 * What programs do. A row is a program, then any subcommands and options that must be there. `|` separates
 * alternatives, `*` is any operand, and `*.ts` any that ends so. The longest row that matches decides, and of two as
 * long, the later effect. An installed program that no row matches asks every time.
 * Those whose arguments need reading, such as `find` and `curl`, are in `programs/`.
 */
export const TABLE = {
  /** Opens no file. */
  prints: `
    echo|printf|true|false|:|sleep|seq|yes|expr|tr|basename|dirname|pwd|exit|return|break|continue|wait|shift|clear|tput|sync|dirs|times|help
    date|cal|uname|arch|nproc|whoami|id|groups|hostname|uptime|free|locale|getconf|lscpu|tty|jobs|pgrep|which|whereis|type
    git version|help`,

  /** Sees the names and sizes of the files that it is given. */
  lists: `
    ls|dir|eza|tree|du|df|stat|realpath|readlink|test|[
    git check-ignore|check-attr`,

  /** Shows the files that it is given. */
  reads: `
    cat|tac|nl|head|tail|wc|sort|uniq|cut|paste|join|comm|column|fold|fmt|rev|expand|diff|cmp|file|strings|od|xxd|hexdump
    base64|base32|md5sum|sha1sum|sha256sum|sha512sum|shasum|cksum|zcat|bzcat|xzcat|nm|objdump|readelf|size|less|more
    bat|cloc|tokei|scc|zstdcat
    git status|diff|log|show|blame|grep|shortlog|describe|reflog|branch|tag|remote|show-ref|for-each-ref|range-diff
    git ls-files|ls-tree|cat-file|rev-parse|rev-list|merge-base|name-rev|diff-tree|count-objects|whatchanged|cherry
    git diff-index|diff-files|show-branch|annotate
    git stash|worktree|submodule list|show|status
    git branch|tag -l|--list|--contains|--merged|--no-merged *
    git remote get-url *
    git clean -n|--dry-run`,

  /** Changes the files that it is given. */
  edits: `
    touch|mkdir|rmdir|tee|chmod|split|gzip|gunzip|bzip2|bunzip2|xz|unxz|patch|dos2unix|sponge
    sort|tree|base64|less -o|--output
    uniq|xxd * *`,

  /** Runs code, or changes the repository. */
  runs: LOCAL_TOOLS,

  installs: `
    npm|pnpm|yarn|bun install|i|ci|add|update|up|upgrade|uninstall|remove|rm|dlx|create
    pip|pipx|uv|poetry|pipenv|pdm|conda|mamba|micromamba install|add|sync|lock|update|upgrade|download|uninstall|remove|create
    uv pip|tool|python install|sync|uninstall
    conda|mamba|micromamba env create|update
    apt|apt-get|dnf|yum|apk|zypper|brew|port|winget|choco install|add|update|upgrade|reinstall|build-dep|source|download|clean
    cargo|go|gem|bundle|composer|rustup|nvm|pyenv|cpanm|luarocks|opam|tlmgr install|add|get|fetch|update|require
    go mod download|tidy
    dotnet add|restore
    terraform|tofu init
    docker|podman pull
    dpkg|rpm -i|--install
    pacman -S
    npm|pnpm|yarn|bun init *
    yarn workspace * add|remove
    pipx run
    uv tool run
    bun x
    deno|playwright|cypress|pod|pixi|mise|asdf|fnm|rbenv|stack|cabal|conan|vcpkg|pre-commit install|add|update
    dart|flutter pub get|add|upgrade|outdated
    rustup toolchain|target|component install|add
    dotnet tool install|restore
    composer remove
    expo|ipykernel install
    spacy download
    pip-sync`,

  /** Acts on another computer or service. Some only read there, but with the developer's own rights. */
  sends: `
    ssh|scp|sftp|ftp|lftp|telnet|nc|ncat|netcat|socat|rclone|mosh|ngrok|cloudflared|nmap|http|https|xh|grpcurl|websocat
    mail|mailx|sendmail|mutt|msmtp|swaks|ssh-copy-id|iwr|irm|lp|lpr|lt|localtunnel|tailscale|ab|hey|wrk|newman
    aws|gcloud|gsutil|bq|az|azcopy|s3cmd|doctl|oci|kubectl|oc|helm|terraform|tofu|terragrunt|pulumi|cdk|sam|eksctl|argocd
    ansible|ansible-playbook|heroku|fly|flyctl|vercel|netlify|firebase|wrangler|serverless|sls|railway|stripe|twilio|gh|glab|hub
    k9s|flux|istioctl|skaffold|helmfile|nomad|consul|kamal|sst|amplify|eb|eas|fastlane|sentry-cli|crane|skopeo|oras|ko
    snowsql|clickhouse-client|dbt|databricks|influx|etcdctl|mongorestore|mongoimport|mongodump|kcat|rabbitmqctl
    sbatch|scancel|qsub|qdel|salt|knife|packer|cf|smbclient|codecov|coveralls|chromatic|apprise|croc|modal|pgcli|cockroach|trino|beeline
    supabase link|projects|secrets|functions
    gpg|gpg2 --send-keys
    psql|mysql|mariadb|mysqladmin|mongo|mongosh|redis-cli|sqlcmd|cqlsh|pg_restore|pg_dump|mysqldump
    docker|podman
    git send-email|send-pack|imap-send|http-push|daemon|svn|p4
    cypress run --record
    vite --host
    expo start --tunnel
    pytest|py.test --pastebin
    ffmpeg -method
    snakemake --executor|--cluster|--slurm|--kubernetes
    openssl s_client`,

  publishes: `
    git|hg|docker|podman|docker-compose|gem|nuget|helm push
    git lfs|subtree push
    docker|podman compose|image|manifest push|publish
    docker buildx imagetools create
    docker|podman build|buildx|compose --push
    docker|podman buildx build|bake --push
    svn commit|ci
    gradle|gradlew jib
    gradle|gradlew --scan
    mvn|mvnw jib:build
    lerna version
    npm|pnpm|yarn|bun|cargo|poetry|uv|flit|hatch|lerna|changeset|vsce publish|unpublish|deprecate|dist-tag|owner|access|yank
    twine|semantic-release|release-it|goreleaser|gh-pages|surge|np`,

  destroys: `
    shred|wipe|srm|truncate|mkfs|mke2fs|mkswap|wipefs|fdisk|sfdisk|parted|blkdiscard|diskutil|diskpart|dropdb|dropuser
    del|erase|rd|ri|pkill|killall|taskkill|kill-port|fkill
    lvremove|vgremove|pvremove|pg_resetwal|pg_dropcluster|postsuper
    fuser -k|--kill
    journalctl --vacuum-time|--vacuum-size|--vacuum-files
    hg|svn|jj revert|strip|abandon|restore
    git clean|restore|filter-branch|filter-repo|prune|update-ref|checkout-index|read-tree
    git reset --hard|--merge|--keep
    git lfs migrate|prune
    git notes remove|prune
    git submodule update -f|--force
    git checkout|switch|rm|mv -f|--force|--discard-changes|--ours|--theirs|-B|-C
    git restore --worktree|-W
    git branch -D|-M|-f|--force *
    git tag -d|--delete *
    git clean -e|--exclude
    git apply -R|--reverse
    git tag -f|--force *
    git stash drop|clear
    git reflog expire|delete|drop
    git gc --prune
    git worktree|submodule remove|deinit -f|--force
    docker|podman rm|rmi|kill
    docker|podman system|volume|image|container|network|builder|buildx|compose prune|rm|kill
    docker|podman compose down -v|--volumes|--rmi
    docker-compose down -v|--volumes|--rmi
    docker-compose rm|kill
    docker|podman compose up -V|--renew-anon-volumes
    docker-compose up -V|--renew-anon-volumes
    cmake remove_directory -E
    snakemake --delete-all-output
    go clean -modcache
    ss -K|--kill
    7z|7za|7zr -sdel
    exiftool -overwrite_original|-delete_original
    dmesg -c|-C|--clear
    conda|mamba|micromamba env remove
    terraform|tofu|pulumi|cdk destroy
    kubectl|oc|helm delete|uninstall|drain
    prisma migrate reset
    pytest|py.test --basetemp
    alembic downgrade`,

  /** Takes more rights, or changes the computer itself. */
  administers: `
    sudo|sudoedit|su|doas|pkexec|runas|runuser|chroot|nsenter|setcap|setfacl|chattr|chown|chgrp|visudo|icacls|takeown
    useradd|userdel|usermod|adduser|deluser|groupadd|groupdel|groupmod|gpasswd|passwd|chpasswd|chsh
    mount *
    mount -a|--all
    a2ensite|a2dissite|a2enmod|a2dismod|update-rc.d|update-grub|grub-install|cryptsetup|losetup|certbot
    nginx -s
    nvidia-smi -r|--gpu-reset|-pl|-pm|-c|-e|-mig|-ac|-lgc
    ifconfig * *
    umount|swapon|swapoff|modprobe|insmod|rmmod|sysctl|iptables|ip6tables|nft|ufw|firewall-cmd|ip|setenforce
    systemctl|systemd-run|service|launchctl|crontab|at|schtasks|reg|shutdown|reboot|halt|poweroff|init
    apt|apt-get|dnf|yum|apk|zypper|add-apt-repository|apt-key
    defaults write|delete|import
    networksetup|scutil|spctl|csrutil|tccutil|dscl|update-alternatives|setx|netsh
    brew uninstall|remove|rm|services
    go env -w|-u
    dpkg -r|-P|--remove|--purge
    ip a|addr|route|link add|a|del|d|delete|set|flush|replace|change|append
    docker|podman run|exec --privileged|--cap-add|--pid|--device
    npm|pnpm|yarn|pip|conda config set|delete|unset|edit
    date -s|--set
    hostname *`,

  /** Shows or stores a secret. */
  reveals: `
    vault|op|bw|pass|gopass|sops|doppler|security|secret-tool|keyring|keyctl|ssh-add|pbpaste|ansible-vault|kubeseal|infisical|git-crypt|chamber|lpass
    jupyter|notebook|jupyterlab|jupyter-notebook|jupyter-lab --NotebookApp.token|--ServerApp.token|--IdentityProvider.token
    age -d|--decrypt
    openssl enc -d
    envsubst
    cmake environment -E
    gitleaks detect -v|--verbose
    docker|podman build|buildx --secret|--ssh
    docker|podman buildx|compose build --secret|--ssh
    getent shadow|gshadow
    direnv export|dump|exec
    docker|podman compose config
    docker-compose config
    gh|glab auth
    npm|pnpm|yarn|pip config get|list|ls
    composer|poetry|bundle config
    git credential|credential-store|credential-cache
    npm|pnpm|yarn|cargo|docker|podman login|adduser|token
    gpg|gpg2 -d|--decrypt|--export-secret-keys|--export-secret-subkeys
    kubectl|oc get|describe secret|secrets`,

  /** Runs commands that Signoff cannot read. */
  unclear: `
    git
    git rebase|difftool -x|--exec|--extcmd
    git grep -O|--open-files-in-pager
    git submodule|bisect foreach|run
    sort --compress-program
    alias|enable|fc|bind|parallel|expect|osascript|pwsh|powershell|cmd|wsl|iex|fish|csh|tcsh|nu
    signoff|claude|claude-code|codex|gemini|gemini-cli|aider|cursor-agent|copilot|opencode`,
};

export type Effect = keyof typeof TABLE;

export const EFFECTS = Object.keys(TABLE) as [Effect, ...Effect[]];

/** The effects that ask every time, and how a card says so after the row's words. */
export const ALWAYS_ASKS: Partial<Record<Effect, string>> = {
  sends: 'acts on another computer or service',
  publishes: 'publishes work',
  destroys: 'can destroy work',
  administers: 'takes more rights or changes the computer',
  reveals: 'handles secrets',
  unclear: 'may run commands that Signoff cannot see',
};

/** Unless it is given input, each of these waits at a prompt from which it can run any command. */
export const PROMPTS = `
  su|less|more|vi|vim|nvim|ex|ed|emacs|nano|ftp|sftp|lftp|telnet|ipython|irb|pry|ghci|iex|erl|jshell|pdb
  docker|podman|kubectl|oc run|exec|attach -i|--interactive|--stdin
  rails console|c`;
