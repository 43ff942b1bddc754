#!/usr/bin/env bash
# A rule in Lua is probed as one in C is, and unstable inference does not end in silence.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

cp "$source_dir/experiments/rules/pc.lua" .
common=(tiny.lua init=he activation=tanh iterations=8 epochs=1)
for rule in pc pc.lua; do
    dbpc train "${common[@]}" rule=$rule lr_y=0.1 probes=equilibrium --out "calm-$rule"
    lacks err unstable
    dbpc train "${common[@]}" rule=$rule lr_y=0.9 --out "wild-$rule"
    has err "Inference was unstable"
done
distances() { cell "$1/metrics.csv" value metric=equilibrium | xargs printf '%.1f '; }
equal "$(distances calm-pc.lua)" "$(distances calm-pc)"
equal "$(distances calm-pc | wc -w)" 3

# A slip of sign makes inference climb, too slowly to count as an explosion.
sed 's/y\[l\] = y\[l\] + velocity/y[l] = y[l] - velocity/' pc.lua >climbing.lua
dbpc train "${common[@]}" rule=climbing.lua lr_y=0.1 activation=linear --out climbing
has err "Inference was unstable"
