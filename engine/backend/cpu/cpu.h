/* What the files of the cpu back end share. */
#pragma once

#include "backend/cpu/kernels.h"

/* Each thread's working memory, grown as weights are created. */
typedef enum {
    SCRATCH_INPUT,   /* a spectrum, or unfolded patches */
    SCRATCH_OUTPUT,  /* a spectrum */
    SCRATCH_KERNEL,  /* a kernel or its gradient */
    SCRATCH_ZEROS,   /* never written */
    SCRATCH_DISCARD, /* never read */
    SCRATCH_OPERAND, /* a dense product's input, rearranged; other threads read it */
    SCRATCH_COUNTS,
    SCRATCH_SUMS,
    SCRATCH_KINDS,
} ScratchKind;

typedef struct {
    const Kernels *kernels;
    bool winograd;
    Arena *scratch_arena;
    size_t scratch_bytes[SCRATCH_KINDS];
    void *(*scratch)[SCRATCH_KINDS]; /* by worker */
} Cpu;

static inline Cpu *cpu_of(const Backend *backend) {
    return backend->state;
}

static inline void *scratch_of(const Backend *backend, int worker, ScratchKind kind) {
    return cpu_of(backend)->scratch[worker][kind];
}

/* Makes every thread's scratch at least this large, in floats. */
void cpu_reserve(Backend *backend, const size_t floats[SCRATCH_KINDS]);

/* Zeroes the padding between a sample's last pixel and the next sample. */
void cpu_clear_tails(const Tensor *tensor, int first, int samples);

/* Gradients that are summed for each share of a batch, and then over the shares in order. */
typedef struct {
    size_t size;
    int count;
    float *sums; /* [share, size] */
    bool *used;
} Partials;

void partials_create(Backend *backend, Partials *partials, size_t size);

/* A share's sums. `fresh` says that they are to be overwritten, not added to. */
float *partials_open(Partials *partials, int share, bool *fresh);

/* The total, valid until the next partials_open. */
const float *partials_close(Backend *backend, Partials *partials);

/* Updates weights that are kept as in a weights file, from their `gradients`. */
void cpu_update_flat(Backend *backend, Weights *weights, const Update *update);

typedef void (*Rectifying)(const Slice *, Weights *, Route, Tensor *in, Tensor *out, bool rectify);
void cpu_finish_product(const Slice *slice, Weights *weights, Route route, Tensor *in, Tensor *out,
                        const Finish *finish, Rectifying product);

extern const WeightsOperations cpu_dense, cpu_convolution, cpu_channels;

/* The two ways to convolve a share of a slice. Filters and gradients are [tap, from pitch, to pitch]
 * before any transform. */
typedef struct {
    Backend *backend;
    int worker, kernel;
    int first, samples;
    Tensor *in;
    const Tensor *other; /* the output, or the error */
} Convolution;

size_t winograd_size(const Backend *backend, Shape shape); /* of a share's spectrum */
size_t winograd_filter_size(size_t from_pitch, size_t to_pitch);
void winograd_pack(const Backend *backend, const float *taps, size_t count, float *filter);
void winograd_apply(const Convolution *job, const float *filter, bool rectify);
void winograd_gradient(const Convolution *job, float scale, bool add, float *taps);

size_t direct_size(Shape shape, size_t pitch, int kernel); /* of the unfolded patches */
void direct_apply(const Convolution *job, const float *filter, bool rectify);
void direct_gradient(const Convolution *job, float scale, bool add, float *taps);
