#!/usr/bin/env bash
# The ten cases with known weights and metrics, on one thread and on two.
set -euo pipefail

for threads in 1 2; do
    python3 "$(dirname "$0")/../conformance/check" "$DBPC" threads=$threads
done
