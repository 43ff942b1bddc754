/* The inner loops. kernels/ is written once with vector types, and compiled for each instruction set. */
#pragma once

#include "backend/operations.h"

/* C[rows, columns] (+)= A[rows, depth] B[depth, columns], with columns a whole number of vectors. */
typedef struct {
    int rows, columns, depth;
    const float *a;
    size_t a_row_step, a_depth_step;
    const float *b;
    size_t b_step;
    float *c;
    size_t c_step;
    bool accumulate;
    const float *ahead[3]; /* the next product's operands, fetched while this one computes */
    size_t ahead_count[3];
} Product;

/* Winograd's F(4x4, 3x3): each 4x4 tile of output comes from 6x6 products in a transformed space. */
enum { TILE = 4, WINDOW = 6, POSITIONS = WINDOW * WINDOW, TAPS = 9 };

typedef struct {
    const Tensor *tensor;
    int first, samples;
    float *spectrum; /* [position, tile, pitch] */
    size_t position_step;
    float *zeros, *discard; /* a pixel each, standing in for those beyond the edge */
} Maps;

/* A value that is not zero, and where the row that it multiplies starts in a panel. */
typedef struct {
    int offset;
    float value;
} Entry;

/* Lists of entries, each summing rows of one panel into PANEL outputs. */
typedef struct {
    int lists;
    const Entry *entries;
    size_t entry_step;
    const int *counts;
    const float *panel;
    float *out;
    size_t out_step;
    bool accumulate, rectify;
    const float *ahead; /* memory that is needed next */
    int ahead_per_list;
} Sums;

typedef struct {
    float *parts[1 + MAX_MOMENTS];
    const float *gradients[DIRECTIONS]; /* NULL for a route that does not learn */
    size_t count;
} Block;

typedef struct {
    const char *name;
    int width;
    void (*multiply)(const Product *);
    void (*input_to_spectrum)(const Maps *);
    void (*error_to_spectrum)(const Maps *);
    void (*spectrum_to_output)(const Maps *, bool rectify);
    void (*taps_to_spectrum)(const float *taps, size_t count, float *spectrum, size_t step);
    void (*spectrum_to_taps)(const float *spectrum, size_t step, size_t count, float scale, bool add,
                             float *taps);
    void (*sum_rows)(const Sums *);
    void (*dot_rows)(const float *weights, size_t panel_step, int rows, const Tensor *in, int sample,
                     float *out);
    void (*mix)(float *out, Gate, const Term *, int terms, size_t first, size_t count);
    void (*activate)(Activation, float *values, float *slopes, size_t count);
    void (*pool)(int samples, int side, const Tensor *large, const Tensor *small, Tensor *unpooled);
    void (*resample)(int samples, Stretch, float scale, const Tensor *small, const Tensor *large,
                     bool enlarging);
    void (*update)(const Update *, Block);
    void (*update_rows)(const Update *, const Sums gradients[DIRECTIONS], Block); /* no lists: no gradient */
    double (*burn)(int rounds); /* multiply-adds at the peak rate; returns how many */
} Kernels;

/* dot_rows takes at most this many. */
enum { ROW_BLOCK = 48 };

extern const Kernels kernels_portable, kernels_wide, kernels_avx2, kernels_avx512;
