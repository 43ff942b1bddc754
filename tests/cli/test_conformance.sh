#!/usr/bin/env bash
# The cases with known weights and metrics: on a GPU, or on one thread and on two. Those in rules/ were computed by the
# oracle beside them, and those in peers/ by PCX, JPC and ePC themselves.
set -euo pipefail

cases=$(dirname "$0")/../conformance
ways=(threads=1 threads=2)
[[ $TEST_DEVICE == cpu ]] || ways=(device=cuda)
for way in "${ways[@]}"; do
    for folder in . rules peers; do
        python3 "$cases/check" "$DBPC" "$cases/$folder" "$way"
    done
done
[[ $TEST_DEVICE != cpu ]] || python3 "$cases/check" "$DBPC" "$cases/rules" backend=ref
