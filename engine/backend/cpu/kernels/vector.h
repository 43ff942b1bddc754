/* WIDTH floats at a time. The build defines WIDTH, and REGISTERS as the number that hold such a vector. */
#pragma once

#include "backend/cpu/kernels.h"

#include <math.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

typedef float Vector __attribute__((vector_size(WIDTH * sizeof(float)), aligned(sizeof(float)), may_alias));
typedef int Mask __attribute__((vector_size(WIDTH * sizeof(int))));

enum { PANEL_VECTORS = PANEL / WIDTH, LINE_FLOATS = 16 };

/* Inlining with constant sizes lets the compiler unroll loops and keep small arrays in registers. */
#if defined(KEEP_LOOPS) || defined(__SANITIZE_ADDRESS__) /* these would take minutes to compile */
#define INLINE static inline
#define unrolled for
#else
#define INLINE static inline __attribute__((always_inline))
#define unrolled _Pragma("GCC unroll 36") for
#endif

INLINE Vector load(const float *from) {
    return *(const Vector *)from;
}

INLINE void store(float *to, Vector value) {
    *(Vector *)to = value;
}

INLINE Vector splat(float value) {
    return value - (Vector){0};
}

INLINE Vector zero_where(Mask mask, Vector value) {
    return (Vector)(~mask & (Mask)value);
}

INLINE Vector choose(Mask mask, Vector yes, Vector no) {
    return (Vector)((mask & (Mask)yes) | (~mask & (Mask)no));
}

INLINE Vector magnitude(Vector value) {
    return (Vector)((Mask)value & 0x7fffffff);
}

/* A NaN stays a NaN, so that divergence shows. */
INLINE Vector rectified(Vector value) {
    return zero_where(value <= 0, value);
}

INLINE Vector larger(Vector a, Vector b) {
#if defined(__AVX512F__) && WIDTH == 16
    return _mm512_max_ps(a, b);
#elif defined(__AVX__) && WIDTH == 8
    return _mm256_max_ps(a, b);
#else
    return choose(a > b, a, b);
#endif
}

INLINE Vector clamped(Vector value, float limit) {
    return choose(value > limit, splat(limit), choose(value < -limit, splat(-limit), value));
}

INLINE Vector square_root(Vector value) {
#if defined(__AVX512F__) && WIDTH == 16
    return _mm512_sqrt_ps(value);
#elif defined(__AVX__) && WIDTH == 8
    return _mm256_sqrt_ps(value);
#else
    for (int i = 0; i < WIDTH; i++)
        value[i] = sqrtf(value[i]);
    return value;
#endif
}

INLINE void fetch(const float *from, size_t count) {
    for (size_t i = 0; i < count; i += LINE_FLOATS)
        __builtin_prefetch(from + i, 0, 2);
}
