#!/bin/bash
# The floors of the Lua are engine < store < plots < study. Each requires only itself and those below it.
set -euo pipefail
cd "$(dirname "$0")/../.."

refuse() {
    local above=$1
    shift
    ls "$@" >/dev/null
    if grep -rnE --include='*.lua' "require[ (]*[\"']($above)\." "$@"; then
        exit 1
    fi
}

refuse 'store|plots|study' engine baselines
refuse 'plots|study' experiments/harness/store
refuse 'study' plots

# Nor do two modules require each other, however far round: tsort fails on a circle.
grep -rE --include='*.lua' -o '^local \w+ = require[ (]*"[^"]*"' engine/lua/library experiments/harness plots |
    sed -E 's#^(engine/lua/library/|experiments/harness/)##; s#\.lua:[^"]*"([^"]*)"# \1#; s#/#.#g' | tsort >/dev/null
