/* A kernel's threads, as coroutines: each runs alone until it waits for the others. */
#pragma once

#include "cuda_runtime_api.h"

enum { MOST_THREADS = 256 };

extern dim3 threadIdx, blockIdx, gridDim;

void run_kernel(void (*kernel)(const void *job), const void *job, dim3 blocks, unsigned threads);
void let_others_run(void);
