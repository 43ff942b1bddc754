/* What the kernels share: finishing results, and adding across threads in a fixed order. */
#pragma once

#include <cuda_runtime.h>

#include "backend/cuda/kernels/jobs.h"

#define INLINE static __device__ __forceinline__
#define unrolled _Pragma("unroll") for

typedef float Vector;
#include "backend/scalars.h"

#include "backend/respond.h"

INLINE int thread_number() {
    return blockIdx.x * THREADS + threadIdx.x;
}

INLINE float4 &quad_at(float *values) {
    return *(float4 *)values;
}

struct Place {
    int sample, y, x, channel;
};

INLINE Place place_in(Shape shape, unsigned at) {
    const unsigned pixel = at / shape.channels, line = pixel / shape.width, sample = line / shape.height;
    return {int(sample), int(line - sample * shape.height), int(pixel - line * shape.width),
            int(at - pixel * shape.channels)};
}

INLINE int index_in(Shape shape, Place p) {
    return ((p.sample * shape.height + p.y) * shape.width + p.x) * shape.channels + p.channel;
}

INLINE bool is_inside(Shape shape, int y, int x) {
    return unsigned(y) < unsigned(shape.height) && unsigned(x) < unsigned(shape.width);
}

struct Response {
    float value, slope;
};

/* Out of line, or every unrolled loop would hold a copy for each value. */
[[maybe_unused]] static __device__ __attribute__((noinline)) Response response_to(Activation activation,
                                                                                  float x) {
    Response response;
    response.value = respond(activation, x, &response.slope);
    return response;
}

/* Stores v[i] at at[i], unless that is negative. All reading comes first, so that the reads overlap. */
template <int N> INLINE void finish(const RawEpilogue &e, float (&v)[N], const int (&at)[N]) {
    float times[N], positive[N];
    unrolled (int i = 0; i < N; i++)
        times[i] = positive[i] = 1;
    if (e.positive)
        unrolled (int i = 0; i < N; i++)
            positive[i] = at[i] < 0 ? 1 : e.positive[at[i]];
    if (e.times)
        unrolled (int i = 0; i < N; i++)
            times[i] = at[i] < 0 ? 1 : e.times[at[i]];
    if (e.bias)
        unrolled (int i = 0; i < N; i++)
            v[i] += e.bias[unsigned(at[i]) % e.channels];
    if (e.plus)
        unrolled (int i = 0; i < N; i++)
            v[i] += at[i] < 0 ? 0 : e.plus[at[i]];
    if (e.activation == ACTIVATION_RELU && !e.slope) {
        unrolled (int i = 0; i < N; i++)
            v[i] = v[i] <= 0 ? 0 : v[i];
    } else if (e.activation != ACTIVATION_LINEAR || e.slope) {
        unrolled (int i = 0; i < N; i++) {
            const Response response = response_to(e.activation, v[i]);
            v[i] = response.value;
            if (e.slope && at[i] >= 0)
                e.slope[at[i]] = response.slope;
        }
    }
    unrolled (int i = 0; i < N; i++)
        v[i] = (positive[i] <= 0 || (e.capped && positive[i] >= 6) ? 0 : v[i]) * times[i];
    if constexpr (N == QUAD)
        if (at[0] % QUAD == 0 && at[1] == at[0] + 1 && at[3] == at[0] + 3) {
            quad_at(e.out + at[0]) = {v[0], v[1], v[2], v[3]};
            return;
        }
    unrolled (int i = 0; i < N; i++)
        if (at[i] >= 0)
            e.out[at[i]] = v[i];
}

/* This thread's N places among `count`, or -1. */
template <int N> INLINE void find_places(int count, int (&at)[N]) {
    unrolled (int i = 0; i < N; i++) {
        const int place = (blockIdx.x * N + i) * THREADS + threadIdx.x;
        at[i] = place < count ? place : -1;
    }
}

/* Fills the epilogue's tensor with value(index), finished. */
template <int N, typename Function> INLINE void produce(const RawEpilogue &e, Function value) {
    float v[N];
    int at[N];
    find_places(e.count, at);
    unrolled (int i = 0; i < N; i++)
        v[i] = at[i] < 0 ? 0 : value(at[i]);
    finish(e, v, at);
}

INLINE double warp_sum(double value) {
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(~0U, value, distance);
    return value;
}

INLINE double block_sum(double value) {
    __shared__ double by_warp[THREADS / WARP];
    value = warp_sum(value);
    __syncthreads();
    if (threadIdx.x % WARP == 0)
        by_warp[threadIdx.x / WARP] = value;
    __syncthreads();
    double sum = 0;
    for (const double part : by_warp)
        sum += part;
    return sum;
}
