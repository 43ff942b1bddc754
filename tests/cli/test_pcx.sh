#!/usr/bin/env bash
# The presets of the PCX benchmark, on a few generated images in each set's published layout.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"
export DBPC_OFFLINE=1

declare -A sets=([mnist]=mnist [fashion]=fashion [cifar10]=cifar10 [cifar100]=cifar100 [tiny]=tiny_imagenet)
for name in "${sets[@]}"; do python3 "$source_dir/tests/data/published_layouts.py" "$name" "sets/$name"; done

dbpc presets
mapfile -t presets < <(grep -o 'pcx/[a-z0-9-]*' out)
equal ${#presets[@]} 49
for preset in "${presets[@]}"; do
    IFS=- read -r _ data _ <<<"$preset"
    dbpc train "$preset" "data=sets/${sets[$data]}" epochs=1 batch=2 train_limit=4 test_limit=2 threads=1 --out run
    equal "$(cell run/metrics.csv value split=test metric=loss | grep -c '^[0-9]')" 1
    [[ $data != cifar100 && $data != tiny ]] || has run/metrics.csv accuracy_top5
    rm -r run
done

# Negative nudging ends at -1 in the dense networks, and as plain PC for the VGG's last 8 epochs.
dbpc presets pcx/mlp-fashion-nn
has out "nudge={{-0.9},{-0.92},{-0.94},{-0.96},{-0.98},{-1},{-1},"
dbpc presets pcx/vgg5-cifar10-nn
has out "{-0.99877},{1},{1},{1},{1},{1},{1},{1},{1}}"
