#!/usr/bin/env bash
# The tutorial and the guides work as they are printed. With arguments, they go to examples.py in place of those pages.
DBPC=${DBPC:-$(realpath "$(dirname "$0")/../../build/dbpc")}
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

# A test downloads nothing. `make -f Makefile.experiments test` has fetched MNIST.
export DBPC_OFFLINE=1 DBPC_DATA=${DBPC_DATA:-${XDG_CACHE_HOME:-$HOME/.cache}/dbpc}
[[ -d $DBPC_DATA/mnist ]] || { echo "skipped: it needs MNIST, which dbpc data fetches"; exit 77; }
PATH=$(dirname "$DBPC"):$PATH

# What the guides take the reader to have: pictures, a CI's cache of data, and a copy of one example.
mkdir -p given/{pets/{cat,dog},new-photos,data}
dbpc train tiny.lua data_colour=colour --out run
dbpc eval run --layer 2 --out seen
pictures=(seen/layer2/*.png)
cp "${pictures[@]:0:5}" given/pets/cat
cp "${pictures[@]:5:5}" given/pets/dog
cp "${pictures[@]:0:2}" given/new-photos
ln -s "$DBPC_DATA/mnist" given/data/mnist
cp "$source_dir/experiments/examples/load_in_pytorch.py" given

follow() { python3 -B "$source_dir/tests/docs/examples.py" --given given "$@"; }
if (($#)); then
    follow "$@"
    exit
fi

fence='```'
printf '%s\n' "${fence}sh" "dbpc train tuned/fcn-mnist epoch=1 --out run" "$fence" >command.md
printf '%s\n' "${fence}sh" "dbpc net fc10" "$fence" "${fence}text" "layer shape weights" "$fence" >output.md
if follow command.md output.md >out 2>err; then fail "wrong pages passed"; fi
has err "command.md:1: this exited with 2"
has err "output.md:4: this line is not printed"

follow "$source_dir"/docs/{tutorial.md,guides/*.md}
[[ ! -d /usr/share/datasets/fashion-mnist ]] || follow "$source_dir/docs/unlabelled.md"
follow --plan "$source_dir"/docs/{studies,running,reports,rules}.md
