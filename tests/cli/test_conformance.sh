#!/usr/bin/env bash
# The cases with known weights and metrics: on a GPU, or on one thread and on two.
set -euo pipefail

ways=(threads=1 threads=2)
[[ $TEST_DEVICE == cpu ]] || ways=(device=cuda)
for way in "${ways[@]}"; do
    python3 "$(dirname "$0")/../conformance/check" "$DBPC" "$way"
done
