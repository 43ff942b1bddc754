#!/usr/bin/env bash
# Every row of Tables II and III still takes the first steps that were recorded for it.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

# A test downloads nothing. `make -f Makefile.experiments test` has fetched both sets.
kept=${DBPC_DATA:-${XDG_CACHE_HOME:-$HOME/.cache}/dbpc}
[[ -d $kept/mnist && (-d $kept/fashion || -d /usr/share/datasets/fashion-mnist) ]] ||
    { echo "skipped: it needs MNIST and Fashion-MNIST, which dbpc data fetches"; exit 77; }

dbpc regress "$source_dir/experiments/regress.lua" scale=full --steps
has out tuned/cnn-fashion
