#!/usr/bin/env bash
# A CUDA build refuses an old toolkit, and its program finds cuBLAS without LD_LIBRARY_PATH, installed or not.
set -euo pipefail
source=$(cd "$(dirname "$0")/../.." && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
configure() { cmake -S "$source" -G Ninja -DDBPC_CUDA=ON -DBUILD_TESTING=OFF -DCMAKE_CUDA_ARCHITECTURES=80 "$@"; }

mkdir -p old/{bin,include,lib64}
touch old/include/cuda_runtime.h old/lib64/libcudart.so
printf '#!/bin/sh\necho "Cuda compilation tools, release 11.2, V11.2.152"\n' >old/bin/nvcc
chmod +x old/bin/nvcc
if configure -B refused -DCUDAToolkit_ROOT="$folder/old" >log 2>&1; then
    exit 1
fi
tr -s ' \n' ' ' <log | grep 'unsuitable version "11.2.152", but required is at least "11.8"'

command -v nvcc || { echo "the rest needs nvcc"; exit 77; }
configure -B build
libraries=$(dirname "$(sed -n 's/^CUDA_cublas_LIBRARY:FILEPATH=//p' build/CMakeCache.txt)")
[[ $libraries != /usr/lib* ]] || exit 0 # the loader looks there by itself
ninja -C build -t commands dbpc | tail -1 | grep -o -- '-rpath,[^ ]*' | grep -F "$libraries"
grep RPATH build/cmake_install.cmake -A1 | grep NEW_RPATH | grep -F "$libraries"
