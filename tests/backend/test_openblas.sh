#!/usr/bin/env bash
# OpenBLAS's serial and OpenMP builds give right results that no thread count changes. OPENBLAS_BUILDS may name
# a folder that holds them, as in /usr/lib/x86_64-linux-gnu.
set -euo pipefail
tests=$(dirname "$DBPC")/tests
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

tried=0
for build in serial openmp; do
  for libraries in ${OPENBLAS_BUILDS:-/usr/lib/*}/openblas-"$build"; do
    [ -e "$libraries/libopenblas.so.0" ] || continue
    export LD_LIBRARY_PATH=$libraries
    echo 'return { data = "shapes2", layers = "conv24 conv24k5 fc3", convolution = "direct", epochs = 1,
                   train_limit = 96, test_limit = 6 }' >"$folder/run.lua"
    for threads in 1 4; do
      OMP_NUM_THREADS=$threads "$DBPC" train "$folder/run.lua" threads=$threads --out "$folder/$build-$threads"
      grep -q "\"blas\": \".* $build\"" "$folder/$build-$threads/run.json"
    done
    cmp "$folder/$build"-{1,4}/weights.safetensors
    OMP_NUM_THREADS=4 "$tests/test_backend_adjoints"
    tried=$((tried + 1))
  done
done
[ "$tried" -gt 0 ] || { echo "only one build of OpenBLAS is installed"; exit 77; }
