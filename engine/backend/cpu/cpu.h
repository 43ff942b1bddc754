/* What the files of the cpu back end share. */
#pragma once

#include "backend/cpu/kernels.h"

typedef struct {
    const Kernels *kernels;
    bool winograd; /* is allowed */
    bool blas;     /* multiplies patches */
    const float *zeros;
    size_t zero_count;
} Cpu;

static inline Cpu *cpu_of(const Backend *backend) {
    return backend->state;
}

static inline const Kernels *kernels_of(const Backend *backend) {
    return cpu_of(backend)->kernels;
}

/* Roughly, for choosing among methods and for cutting up work. */
enum { MULTIPLY_ADDS_IN_A_CYCLE = 28, FLOATS_IN_A_CYCLE = 4 };

/* A matrix that is cut into panels of columns, each stored whole. The last may be narrower. */
typedef struct {
    float *values;
    int rows, columns;
} Panels;

static inline int panel_width(Panels matrix, int column) {
    return at_most(PANEL, matrix.columns - column / PANEL * PANEL);
}

static inline size_t panel_place(Panels matrix, int row, int column) {
    return (size_t)(column - column % PANEL) * matrix.rows + (size_t)row * panel_width(matrix, column) +
           column % PANEL;
}

static inline float *panel_at(Panels matrix, int row, int column) {
    return matrix.values + panel_place(matrix, row, column);
}

static inline void forget_needs(Ahead *ahead) {
    ahead->next = ahead->end = NULL;
    ahead->current = ahead->count = ahead->written.runs = 0;
    ahead->claimed = 0;
}

static inline void will_need(Ahead *ahead, const float *first, size_t count) {
    ahead->regions[ahead->count++] = (Region){first, count, 1};
}

/* An odd number of cache lines, so that arrays this far apart fall in different cache sets. */
static inline size_t spread(size_t floats) {
    enum { LINE = 16 };
    return (round_up(floats, LINE) / LINE | 1) * LINE;
}

/* tensors.c */

void finish_all(const Slice *slice, const Source *source, const Tensor *out, const Epilogue *epilogue);
void install_tensor_operations(Operations *table);
void install_norm_operations(Operations *table);

/* shares.c. A share is a run of samples or pixels whose gradient is summed in a copy of its own, by one
 * thread at a time. No thread count changes the shares, and they are added up in order. With several lanes,
 * each slice is one share. */

enum { MOST_SHARES = 16, FEWEST_SHARED_ROWS = 64 };

static inline int rows_in_slice(const Backend *backend, Shape shape) {
    return at_most(backend->facts.capacity, backend->workload.batch) * pixels_in(shape);
}

/* How many copies weights need, if they would like each slice cut into `wanted` shares. */
int copies_for(const Backend *backend, int wanted);
int shares_in_slice(const Backend *backend, const Weights *weights);
float *share_gradient(const Slice *slice, const Weights *weights, Route route, int share);

/* Leaves the total in the first copy, and zeros in the others. */
void total_gradient(const Backend *backend, const Weights *weights, Route route, Portion portion);

/* The floats in a portion of a part, and the optimizer's step on them. */
Span floats_of(const Weights *weights, Portion portion);
void step_weights(Backend *backend, Weights *weights, const Update *update, Portion portion, float *scratch);

/* blas.c */

/* Also confines the rest of the program's calls on this thread. Describes the library in `text`. */
void blas_start(char *text, size_t size);
void blas_multiply(const Product *product);

extern const WeightsOperations cpu_dense, cpu_convolution, cpu_reshaped, cpu_depthwise, cpu_channels;
