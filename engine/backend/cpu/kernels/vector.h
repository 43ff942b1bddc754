/* WIDTH floats at a time. The build defines WIDTH, and REGISTERS as the number that hold such a vector. */
#pragma once

#include "backend/cpu/kernels.h"

#include <math.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

typedef float Vector __attribute__((vector_size(WIDTH * sizeof(float))));
typedef Vector Unaligned __attribute__((aligned(sizeof(float)), may_alias));
typedef int Mask __attribute__((vector_size(WIDTH * sizeof(int))));

/* A GROUP of independent vectors is enough to hide the cost of a branch. */
enum { PANEL_VECTORS = PANEL / WIDTH, LINE_FLOATS = 16, GROUP = 4 };

/* Inlining with constant sizes lets the compiler unroll loops and keep small arrays in registers. */
#if defined(KEEP_LOOPS) || defined(__SANITIZE_ADDRESS__) /* these would take minutes to compile */
#define INLINE static inline
#define unrolled for
#else
#define INLINE static inline __attribute__((always_inline))
#define unrolled _Pragma("GCC unroll 36") for
#endif

/* Stops the compiler from working out an unrolled loop's addresses in advance, for which it has too few
 * registers. */
#define HIDE(variable) __asm__ volatile("" : "+r"(variable))

INLINE Vector load(const float *from) {
    return (Vector) * (const Unaligned *)from;
}

INLINE void store(float *to, Vector value) {
    *(Unaligned *)to = value;
}

/* `to` is aligned. A store_fence must follow before another thread reads it. */
INLINE void store_past_caches(float *to, Vector value) {
#if defined(__AVX512F__) && WIDTH == 16
    _mm512_stream_ps(to, value);
#elif defined(__AVX__) && WIDTH == 8
    _mm256_stream_ps(to, value);
#else
    store(to, value);
#endif
}

INLINE Vector splat(float value) {
    return value - (Vector){0};
}

INLINE void add_to(float *to, Vector value) {
    store(to, load(to) + value);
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

/* These two give `b` if either is a NaN. */
INLINE Vector larger(Vector a, Vector b) {
#if defined(__AVX512F__) && WIDTH == 16
    return _mm512_max_ps(a, b);
#elif defined(__AVX__) && WIDTH == 8
    return _mm256_max_ps(a, b);
#else
    return choose(a > b, a, b);
#endif
}

INLINE Vector smaller(Vector a, Vector b) {
#if defined(__AVX512F__) && WIDTH == 16
    return _mm512_min_ps(a, b);
#elif defined(__AVX__) && WIDTH == 8
    return _mm256_min_ps(a, b);
#else
    return choose(a < b, a, b);
#endif
}

/* A NaN stays a NaN, so that divergence shows. */
INLINE Vector rectified(Vector value) {
    return larger(splat(0), value);
}

INLINE Vector clamped(Vector value, float limit) {
    return smaller(splat(limit), larger(splat(-limit), value));
}

/* Zeroes all but the first `count` values. */
INLINE Vector only_first(int count, Vector value) {
    static const float places[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return zero_where(load(places) >= (float)count, value);
}

/* A bit for each value that is not zero. */
INLINE uint64_t nonzero_bits(Vector value) {
#if defined(__AVX512F__) && WIDTH == 16
    return _mm512_cmpneq_ps_mask(value, splat(0));
#elif defined(__AVX__) && WIDTH == 8
    return (unsigned)_mm256_movemask_ps((Vector)(value != 0));
#else
    uint64_t bits = 0;
    for (int i = 0; i < WIDTH; i++)
        bits |= (uint64_t)(value[i] != 0) << i;
    return bits;
#endif
}

/* Interleaves half of a with half of b, from `first` on. */
#define ZIP_2(first) (first), (first) + WIDTH
#define ZIP_4(first) ZIP_2(first), ZIP_2((first) + 1)
#define ZIP_8(first) ZIP_4(first), ZIP_4((first) + 2)
#define ZIP_16(first) ZIP_8(first), ZIP_8((first) + 4)
#define ZIP_OF(width) ZIP_##width
#define ZIP_PLACES(width) ZIP_OF(width)
#ifdef __clang__
#define ZIP(a, b, first) __builtin_shufflevector(a, b, ZIP_PLACES(WIDTH)(first))
#else
#define ZIP(a, b, first) __builtin_shuffle(a, b, (Mask){ZIP_PLACES(WIDTH)(first)})
#endif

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
