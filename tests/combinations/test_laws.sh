#!/usr/bin/env bash
# The one test for all combinations. Arguments go to combine.py, whose --help lists them.
DBPC=${DBPC:-$(realpath "$(dirname "$0")/../../build/dbpc")}
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

cc -D_GNU_SOURCE -shared -fPIC -o fatal.so "$source_dir/tests/cli/fatal_rename.c"
DBPC=$DBPC FATAL_RENAME=$PWD/fatal.so python3 -B "$source_dir/tests/combinations/combine.py" "$@"
