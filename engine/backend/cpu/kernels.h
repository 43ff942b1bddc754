/* The inner loops. kernels/ is written once with vector types, and compiled for each instruction set. Unless
 * it says otherwise, a count of columns or channels is a whole number of vectors. */
#pragma once

#include "backend/operations.h"

/* Some runs of `count` floats, `step` apart. */
typedef struct {
    const float *first;
    size_t count;
    int runs;
    size_t step;
} Region;

/* Memory that is needed soon. Products fetch it in order, a line at a time, while they compute. */
typedef struct {
    const float *next, *end;
    int current, count;
    Region written; /* is claimed more slowly, since another core may hold it */
    size_t claimed; /* of its first run */
    Region regions[1 + MAX_MOMENTS + DIRECTIONS];
} Ahead;

/* C[rows, columns] = A[rows, depth] B[depth, columns]. Unless `add` is 0, that times the product is added to
 * C. */
typedef struct {
    int rows, columns, depth;
    const float *a;
    size_t a_row_step, a_depth_step;
    const float *b;
    size_t b_step;
    float *c;
    size_t c_step;
    float add;
    Ahead *ahead;
    int more; /* further products like it, with each operand this much further on: */
    size_t a_next, b_next, c_next;
} Product;

/* (in - centre) * scale + other * other_scale, with the three factors by channel. Without `scale` it is just
 * `in`. */
typedef struct {
    const float *in;
    size_t step; /* from one row of `in` to the next */
    const float *centre, *scale, *other, *other_scale;
} Source;

/* Adds up a - a_centre, and its product with b - b_centre, for each column. Centres and `b` may be NULL. */
typedef struct {
    int rows, columns;
    size_t step;
    const float *a, *a_centre, *b, *b_centre;
    float *sums, *products;
} ColumnSums;

/* Some channels of some tiles of a tensor. Tiles are counted across its samples. */
typedef struct {
    const Tensor *tensor;
    Shape covered; /* what the tiles cover: the convolution's output */
    int kernel, padding;
    Span tiles, channels;
    float *spectrum; /* [position, tile, channel] */
    size_t position_step;
    const float *zeros; /* a window's row of pixels, standing in for those beyond the edge */
} Tiles;

/* For Winograd's transform along the vertical alone, a tile is a BAND of whole lines, and a kernel's rows go
 * in groups. */
enum { BAND = 4, GROUP_TAPS = 3, MOST_GROUPS = 5 };

static inline int tap_groups(int kernel) {
    return divide_up(kernel, GROUP_TAPS);
}

/* The same block of each tap's matrix, and of each position's. */
typedef struct {
    int kernel, rows, columns;
    size_t row_step;
    float *taps;
    size_t tap_step;
    float *spectrum;
    size_t position_step, spectrum_row_step;
} Taps;

/* Some pixels of `above`, counted across its samples, and the windows that they have in `below`. */
typedef struct {
    const Tensor *below, *above;
    int kernel, stride, padding;
    Span pixels;
} Windows;

typedef struct {
    float *parts[1 + MAX_MOMENTS];
    const float *gradients[DIRECTIONS]; /* NULL for a route that does not learn */
    size_t count;
} Block;

typedef struct {
    const char *name;
    int width;

    void (*multiply)(const Product *);
    /* The same, skipping A's zeros where that pays. A's rows are contiguous, padded with zeros, and at most
     * PANEL deep. */
    void (*multiply_sparse)(const Product *);
    /* sums[row] += A[row, :] .* b, folded into one vector for each row. */
    void (*dot_rows)(const float *a, int rows, int columns, const float *b, float *sums);
    /* Any number of rows: they are padded with zeros. */
    void (*transpose)(const float *from, size_t from_step, int rows, int columns, float *to, size_t to_step);
    void (*copy)(const float *from, size_t from_step, int rows, int columns, float scale, float *to,
                 bool far);
    void (*sum_columns)(const ColumnSums *);

    /* Finishes rows that lie `step` apart in the output, starting at `at`. */
    void (*finish)(const RawEpilogue *, const Source *, int rows, int columns, size_t at, size_t step);
    void (*mix)(const RawEpilogue *, const Term *, int terms, size_t first, size_t end);
    void (*draw)(const Tensor *, int sample, bool normal, uint64_t key);
    void (*resample)(const Resampling *, int sample);

    void (*input_to_spectrum)(const Tiles *);
    void (*error_to_spectrum)(const Tiles *);
    void (*spectrum_to_output)(const Tiles *, const RawEpilogue *);
    void (*taps_to_spectrum)(const Taps *);
    void (*add_spectrum_to_taps)(const Taps *, float scale);

    /* The same five for bands. Strips may have any number of channels. */
    void (*input_to_strips)(const Tiles *);
    void (*error_to_bands)(const Tiles *);
    void (*bands_to_output)(const Tiles *, const RawEpilogue *);
    void (*taps_to_bands)(const Taps *);
    void (*add_bands_to_taps)(const Taps *, float scale);

    /* Patches are [pixel, tap, channel], with no padding between taps and a spare vector after them. */
    void (*unfold)(const Windows *, float *patches, size_t step);
    void (*fold)(const Windows *, float *patches, size_t step); /* adds to `below` */

    /* Depthwise taps are [tap, pitch]. On the way down, `pixels` are those of `below`. */
    void (*depthwise)(const Windows *, bool rises, const float *taps, const RawEpilogue *);
    void (*depthwise_gradient)(const Windows *, float scale, float *taps);

    /* Moves the sum of some copies, `step` apart, to `total`, and leaves zeros. */
    void (*collect)(float *copies, int count, size_t step, size_t length, float *total);
    void (*update)(const Update *, Block);

    double (*multiply_at_peak)(int rounds); /* returns how many multiply-adds that was */
} Kernels;

extern const Kernels kernels_portable, kernels_wide, kernels_avx2, kernels_avx512;
