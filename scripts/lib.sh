# Shared by the scripts. Like them, it keeps to bash 3.2, which is what macOS has.
# shellcheck shell=bash

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
TOOLS=$PWD/.tools
# Debian puts nats-server in /usr/sbin.
export PATH=$TOOLS/bin:$PATH:/usr/sbin

say() { printf '%s\n' "$*" >&2; }
die() { say "error: $*"; exit 1; }
have() { command -v "$1" >/dev/null 2>&1; }

# Prints the folder into which cargo builds with the profile $1.
binaries() {
    local target
    target=$(cargo metadata --format-version 1 --no-deps | sed 's/.*"target_directory":"\([^"]*\)".*/\1/')
    if [ "$1" = dev ]; then echo "$target/debug"; else echo "$target/$1"; fi
}

STARTED=""

# Runs a command in the background until this script ends. Its output goes to the file $1, and its pid to LAST.
start() {
    local log=$1
    shift
    : >"$log"
    "$@" >>"$log" 2>&1 </dev/null &
    LAST=$!
    STARTED="$LAST $STARTED"
}

# Stops what `start` started, newest first.
stop_all() {
    local pid tries
    for pid in $STARTED; do
        kill "$pid" 2>/dev/null || continue
        tries=0
        while kill -0 "$pid" 2>/dev/null; do
            tries=$((tries + 1))
            [ "$tries" -ne 100 ] || kill -9 "$pid" 2>/dev/null || true
            sleep 0.1
        done
    done
    STARTED=""
}

# A second Ctrl-C must not cut the cleaning short.
trap 'trap "" INT TERM HUP; stop_all' EXIT
trap 'exit 130' INT
trap 'exit 143' TERM HUP

# await NAME LOG SECONDS COMMAND...: waits until the command succeeds, while the process last started lives.
await() {
    local name=$1 log=$2 limit=$(($3 + SECONDS))
    shift 3
    until "$@" >/dev/null 2>&1; do
        if ! kill -0 "$LAST" 2>/dev/null || [ "$SECONDS" -ge "$limit" ]; then
            tail -n 20 "$log" >&2
            die "$name did not start. The lines above are the end of $log."
        fi
        sleep 0.1
    done
}

is_listening() { (: <>"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }

# Prints a loopback port on which nothing listens, from below the range that outgoing connections use.
free_port() {
    local port=$((20000 + $$ % 10000))
    while is_listening "$port"; do port=$((port + 1)); done
    echo "$port"
}

answers() { curl --fail --silent --noproxy '*' --max-time 2 "$1"; }

# serve_model MODEL: starts llama-server on a GGUF file, or on a model that get-model knows, and sets MODEL_URL.
serve_model() {
    local file=$1 port log=$TOOLS/llama-server.log
    scripts/get-tool llama-server
    [ -f "$file" ] || file=$(scripts/get-model "$1")
    port=$(free_port)
    say "Starting llama-server with $(basename "$file")"
    start "$log" llama-server --model "$file" --alias "$(basename "$file" .gguf)" --host 127.0.0.1 --port "$port" \
        --ctx-size 8192 --parallel 1 --jinja
    await llama-server "$log" 600 answers "http://127.0.0.1:$port/health"
    export MODEL_URL=http://127.0.0.1:$port/v1
}

# python_env FOLDER REQUIREMENTS: makes a Python environment with exactly those, unless it is there.
python_env() {
    ! cmp -s "$2" "$1/requirements.txt" || return 0
    say "Installing $2 into $1"
    python3 -m venv --clear "$1" || die "this needs Python 3.11 or later, with its venv module (python3-venv on Debian)."
    # A dot for each line of pip's. Its errors are shown whole.
    "$1/bin/pip" install --disable-pip-version-check --requirement "$2" | while read -r _; do printf . >&2; done
    echo >&2
    cp "$2" "$1/requirements.txt"
}
