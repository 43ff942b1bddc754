#!/bin/bash
# In engine/data a folder includes only itself, base/ and the folders below it, and no file knows a run's.
set -euo pipefail
cd "$(dirname "$0")/../../engine/data"

below=base
for floor in core formats layouts known transforms; do
    below+="|data/$floor"
    if grep -rn '#include "' "$floor" | grep -Ev "#include \"($below)/"; then
        exit 1
    fi
done
[[ $(find . -mindepth 1 -type d | wc -l) == 5 ]]

# tsort fails on a circle. A header and its source count as one.
grep -ro '#include "data/.*"' . | sed -E 's|^\./(.*)\.[ch]:#include "data/(.*)\.h"|\1 \2|' | tsort >/dev/null

if grep -rnE 'run\.json|study\.json|metrics\.csv' .; then
    exit 1
fi
