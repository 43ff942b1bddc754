/* Dividing one operation among the threads. */
#pragma once

#include "backend/backend.h"
#include "base/memory.h"

EVERYWHERE int divide_up(size_t count, size_t unit) {
    return (int)((count + unit - 1) / unit);
}

static inline size_t round_up(size_t count, size_t unit) {
    return (count + unit - 1) / unit * unit;
}

EVERYWHERE int at_most(int value, int limit) {
    return value < limit ? value : limit;
}

EVERYWHERE int at_least(int value, int limit) {
    return value > limit ? value : limit;
}

/* The numbers from `first` up to, but not including, `end`. */
typedef struct {
    int first, end;
} Span;

EVERYWHERE int span_length(Span span) {
    return span.end - span.first;
}

/* A block of `size` that starts at `first`, cut short at `end`. */
static inline Span block_from(int first, int size, int end) {
    return (Span){first, at_most(first + size, end)};
}

/* One of `parts` nearly equal parts of `count` things. */
static inline Span even_part(int count, int part, int parts) {
    return (Span){(int)((long long)count * part / parts), (int)((long long)count * (part + 1) / parts)};
}

/* Some `parts` out of `total`, of any number of things. `offset` moves the cuts, so that lone things do not
 * all fall in the same part. */
typedef struct {
    Span parts;
    int total, offset;
} Portion;

#define WHOLE ((Portion){{0, 1}, 1})

static inline Span portion_of(Portion portion, int count) {
    return (Span){(int)(((long long)count * portion.parts.first + portion.offset) / portion.total),
                  (int)(((long long)count * portion.parts.end + portion.offset) / portion.total)};
}

/* Each thread's working memory. */
typedef struct {
    Arena *arena;
    float *values;
    size_t floats; /* for one thread */
} Scratch;

void reserve_scratch(Backend *backend, size_t floats);

/* Covers `count` items, each of which takes roughly `cycles`, with calls on spans of them. The spans depend
 * on the number of threads, so no result may depend on them. */
typedef void (*SpanFunction)(const void *context, Span items, float *scratch);
void for_spans(Backend *backend, int count, double cycles, SpanFunction function, const void *context);
