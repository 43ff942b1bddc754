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
checksums() { find "$@" -type f -exec sha256sum {} + | sort; }
unchanged() { sha256sum --quiet --check "$1" || fail "files listed in $1 have changed"; }

# refuses CAUSE ARGUMENTS...: bad input exits with 2 and names its cause.
refuses() {
    exits 2 "${@:2}"
    has err "$1"
}

# write_study NAME FIELDS: a study on the tiny network.
write_study() {
    printf 'return study {\n  base = include "tiny.lua",\n  %s\n}\n' "$2" >"$1.lua"
}

# easy_data: the folder `easy` and the settings easy.lua. A bright row in a noisy 4x4 image gives its class.
easy_data() {
    mkdir easy
    for split in train:120:1 test:200:2; do
        IFS=: read -r name count seed <<<"$split"
        awk -v count="$count" -v seed="$seed" 'BEGIN {
            for (image = 0; image < count; image++) {
                row = image % 4
                for (pixel = 0; pixel < 16; pixel++) {
                    seed = seed * 16807 % 2147483647
                    row = row "," (int(pixel / 4) == image % 4 ? 90 : 0) + seed % 150
                }
                print row
            }
        }' >"easy/$name.csv"
    done
    echo 'return { data = "easy", layers = "fc8 fc4", output = "linear", epochs = 4, batch = 4, lr_y = 0.5, lr_w = 0.01,
      beta_r = 1, threads = 1 }' >easy.lua
}

# wait_until COMMAND...: the limit only keeps a broken test from hanging.
wait_until() {
    local limit=$((SECONDS + 240))
    until "$@"; do
        ((SECONDS < limit)) || fail "gave up waiting for: $*"
        sleep 0.01
    done
}

# interrupt SIGNAL TEXT ARGUMENTS...: signals dbpc once its progress shows TEXT, and sets $status. The signal
# must land before dbpc ends. It surely does if 4 kB of progress follow, since the pipe holds no more.
interrupt() {
    status=$(python3 -c '
import fcntl, os, signal, subprocess, sys
name, text, *command = sys.argv[1:]
reader, writer = os.pipe()
fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
child = subprocess.Popen(command, stdout=open("out", "wb"), stderr=writer)
os.close(writer)
with open(reader, "rb", buffering=0) as progress, open("err", "wb") as err:
    for line in progress:
        err.write(line)
        if text.encode() in line:
            child.send_signal(signal.Signals["SIG" + name])
            print(end="signalled ")
            break
    err.write(progress.read())
print(child.wait() if child.wait() >= 0 else 128 - child.wait())' "$1" "$2" "$DBPC" "${@:3}")
    [[ $status == signalled\ [1-9]* ]] || fail "dbpc ${*:3} had ended before the signal came"
    status=${status#* }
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
