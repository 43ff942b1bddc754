# shellcheck shell=bash
# What the command-line tests share. Each works in a folder of its own, on 24 tiny images.
set -euo pipefail
export OPENBLAS_NUM_THREADS=1

source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
trap 'jobs -p | xargs -r kill 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT
cd "$scratch"
cp -r "$source_dir/tests/conformance/tuned-dense/data" tiny
cat >tiny.lua <<'LUA'
return { data = "tiny", layers = "fc16 fc12 fc10", epochs = 2, batch = 10, lr_y = 0.5, lr_w = 0.01, threads = 1 }
LUA

fail() {
    echo "FAILED at line ${BASH_LINENO[-2]}: $*" >&2
    tail -n 30 out err >&2 || true
    exit 1
}

# exits STATUS ARGUMENTS...: runs dbpc, and leaves what it printed in the files out and err.
exits() {
    local wanted=$1 status=0
    shift
    "$DBPC" "$@" >out 2>err || status=$?
    ((status == wanted)) || fail "dbpc $* exited with $status, not $wanted"
}

dbpc() { exits 0 "$@"; }
has() { grep -qF -- "$2" "$1" || fail "$1 lacks: $2"; }
lacks() { ! grep -qF -- "$2" "$1" || fail "$1 has: $2"; }
same() { cmp -- "$1" "$2" || fail "$1 and $2 differ"; }
equal() { [[ $1 == "$2" ]] || fail "got '$1', not '$2'"; }
is_file() { [[ -s $1 ]] || fail "$1 is missing or empty"; }
is_absent() { [[ ! -e $1 ]] || fail "$1 exists"; }
stored_runs() { find "$1/runs-v1" -mindepth 1 -maxdepth 1 | wc -l; }

# refuses CAUSE ARGUMENTS...: bad input exits with 2 and names its cause.
refuses() {
    exits 2 "${@:2}"
    has err "$1"
}

# write_study NAME FIELDS: a study on the tiny network.
write_study() {
    printf 'return study {\n  base = include "tiny.lua",\n  %s\n}\n' "$2" >"$1.lua"
}

# wait_until COMMAND...: the limit only keeps a broken test from hanging.
wait_until() {
    local limit=$((SECONDS + 240))
    until "$@"; do
        ((SECONDS < limit)) || fail "gave up waiting for: $*"
        sleep 0.01
    done
}

# interrupt SIGNAL TEXT ARGUMENTS...: signals dbpc once its progress shows TEXT, and sets $status.
interrupt() {
    local signal=$1 text=$2
    shift 2
    : >err
    "$DBPC" "$@" >out 2>>err &
    wait_until grep -qF -- "$text" err
    kill "-$signal" $! 2>/dev/null || true
    status=0
    wait $! 2>/dev/null || status=$?
}

# cell FILE COLUMN KEY=VALUE...: that column of each row of a CSV file that matches.
cell() {
    python3 -c '
import csv, sys
path, column, *wanted = sys.argv[1:]
for row in csv.DictReader(open(path, newline="", encoding="utf-8")):
    if all(row[key] == value for key, value in (pair.split("=", 1) for pair in wanted)):
        print(row[column])' "$@"
}
