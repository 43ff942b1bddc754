/* Dense weights and their moments are matrices in bands of PANEL rows, each in panels. So they lie as
 * squares, and the rows that one thread works on are one stretch of memory. Rows are outputs, or inputs if
 * the matrix is `flipped`. Zeros on the rows' side are skipped. */
#pragma once

#include "backend/cpu/cpu.h"

/* With fewer, memory sets the pace and not arithmetic. */
enum { FEW_SAMPLES = 10 };

/* A dense gradient is never stored. Its two factors are kept, and multiplied as the weights are updated. */
typedef struct {
    Panels by_column; /* [turn and sample, column] */
    Panels by_row;    /* [turn and sample, row], times the gradient's scale */
} Factors;

typedef struct {
    float *values;
    int rows, columns;
} Squares;

typedef struct {
    Weights base;
    bool flipped;
    Squares matrix;
    Squares mirror; /* a transposed copy, or none: products towards the columns transpose nothing */
    Factors factors[DIRECTIONS];
} Dense;

static inline bool leads_to_rows(const Dense *dense, Route route) {
    return route_rises(route) != dense->flipped;
}

/* The rows from this one to the end of its band, or to `end`. */
static inline Span band_from(int row, int end) {
    return block_from(row, PANEL - row % PANEL, end);
}

static inline size_t square_place(Squares matrix, int row, int column) {
    const int first = row - row % PANEL;
    return (size_t)first * matrix.columns +
           panel_place((Panels){NULL, at_most(PANEL, matrix.rows - first), matrix.columns}, row - first,
                       column);
}

static inline float *square_at(Squares matrix, int row, int column) {
    return matrix.values + square_place(matrix, row, column);
}

static inline int square_width(Squares matrix, int column) {
    return at_most(PANEL, matrix.columns - column);
}

void dense_reserve(Backend *backend);
void dense_apply(const Slice *slice, Weights *weights, Route route, const Tensor *in, Tensor *out,
                 const Epilogue *epilogue);
