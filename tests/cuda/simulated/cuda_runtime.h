/* What kernels use of CUDA C++, so that the host's compiler can build them. */
#pragma once

/* NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's */

#include <math.h>

extern "C" {
#include "threads.h"
}

#define __global__
#define __device__
#define __forceinline__ inline
#define __shared__ static /* blocks take turns */
#define __launch_bounds__(...)
#define JOB(Type) const Type &job

struct alignas(16) float4 {
    float x, y, z, w;
};

static inline float rsqrtf(float x) {
    return 1 / sqrtf(x);
}

static inline void __syncthreads() {
    let_others_run();
}

static inline double __shfl_xor_sync(unsigned, double value, int distance) {
    static double offered[MOST_THREADS];
    offered[threadIdx.x] = value;
    let_others_run();
    value = offered[threadIdx.x ^ distance];
    let_others_run();
    return value;
}

/* NOLINTEND(bugprone-reserved-identifier) */
