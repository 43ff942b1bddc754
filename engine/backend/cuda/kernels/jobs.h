/* Every kernel, and the job that it is given. C fills in the jobs; only this folder is CUDA C++.
 *
 * Tensors have no padding here, so a tensor is a matrix [sample and pixel, channel]. */
#pragma once

#include "backend/formulas.h"
#include "backend/images.h"

/* Graphs are recognised by their jobs' bytes, so no byte may be left to chance. */
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wpadded"

#ifdef __CUDACC__
#define JOB(Type) const __grid_constant__ Type job
#elif !defined JOB
#define JOB(Type) Type job
#endif

#ifdef __cplusplus
#define KERNEL(name, Type) extern "C" __global__ void name(JOB(Type))
#else
#define KERNEL(name, Type) void name(JOB(Type))
#endif

/* In a block. Where a kernel does little for a value, each thread takes SEVERAL. */
enum { THREADS = 256, WARP = 32, SEVERAL = 4, QUAD = 4 };

/* elementwise.cu */

/* The sum of `parts` tensors that follow each other, times max(factors, 0) by channel if there are any. */
typedef struct {
    RawEpilogue epilogue;
    const float *in, *factors;
    int parts;
    float scale;
} Finishing;
KERNEL(finish_kernel, Finishing);
KERNEL(add_parts_kernel, Finishing);

typedef struct {
    RawEpilogue epilogue;
    const float *tensors[MAX_TERMS], *minus[MAX_TERMS];
    float scales[MAX_TERMS];
    int64_t terms;
} Mixing;
KERNEL(mix_kernel, Mixing);

typedef struct {
    RawEpilogue epilogue;
    const float *in;
    Map map;
    float parameter;
} Mapping;
KERNEL(map_kernel, Mapping);

/* From [block, rows, columns] to [block, columns, rows]. */
typedef struct {
    const float *in;
    float *out;
    int rows, columns;
    int first, count; /* of the values in `out` */
} Transposing;
KERNEL(transpose_kernel, Transposing);

typedef struct {
    const float *from;
    float *to;
    int from_first, from_pitch, to_first, to_pitch;
    int width, count;
} Copying;
KERNEL(copy_kernel, Copying);

typedef struct {
    float *parts[1 + MAX_MOMENTS];
    const float *gradients[DIRECTIONS]; /* NULL for zero */
    const Update *update;
    int learns[DIRECTIONS];
    int64_t count;
} Updating;
KERNEL(update_kernel, Updating);

/* samples.cu */

typedef struct {
    const float *in, *other;
    void *out;
    int rows, width;
} Rows;
KERNEL(softmax_kernel, Rows);
KERNEL(largest_kernel, Rows);
KERNEL(dot_kernel, Rows); /* a block for each row */
KERNEL(mean_rows_kernel, Rows);

typedef struct {
    RawEpilogue epilogue;
    const uint64_t *keys;
    int pixels;
    float share;
} Masking;
KERNEL(mask_kernel, Masking);

typedef struct {
    RawEpilogue epilogue;
    ImageSet image_set;
    const Pick *picks;
} Feeding;
KERNEL(feed_kernel, Feeding);

typedef struct {
    ImageSet image_set;
    const Pick *picks;
    const float *reconstructions;
    Score *scores;
    float window[SSIM_SIDE];
    int samples;
} Scoring;
KERNEL(score_kernel, Scoring); /* a block for each score */

/* units.cu */

KERNEL(sum_rows_kernel, Rows); /* a block for each row */

typedef struct {
    RawEpilogue epilogue;
    const float *in, *yes, *no;
    int pixels, units; /* of a sample */
} Picking;
KERNEL(spread_kernel, Picking);
KERNEL(select_kernel, Picking);
KERNEL(mark_largest_kernel, Picking); /* a thread for each sample */

typedef struct {
    RawEpilogue epilogue;
    const uint64_t *keys;
    int units, normal;
} Drawing;
KERNEL(draw_kernel, Drawing);

/* resample.cu. Its kernel takes a QUAD of channels, as do the depthwise one and fold_kernel. */

typedef struct {
    RawEpilogue epilogue;
    const float *in, *compared;
    Shape large, small;
    Window window;
    Resampler how;
    Stretch stretch;
    float scale;
} Resizing;
KERNEL(resample_kernel, Resizing);

/* convolution.cu */

/* A kernel lies on the padded `large`, at every `stride`-th pixel: one for each pixel of `small`. */
typedef struct {
    Shape large, small;
    int kernel, stride, padding, unused;
} Sliding;

typedef struct {
    RawEpilogue epilogue;
    const float *in;
    const float *filters; /* [tap, channel], if depthwise */
    Sliding sliding;
} Convolving;
KERNEL(unfold_kernel, Convolving);    /* from `large` to its patches, [small pixel, tap, channel] */
KERNEL(depthwise_kernel, Convolving); /* from `large` to `small` */
KERNEL(fold_kernel, Convolving);      /* the adjoint of either */

/* Between stored filters and a matrix for a product: [small channel, tap, large channel] for patches, and
 * [position, large channel, small channel] for spectra. */
typedef struct {
    const float *from;
    float *to;
    const float *plus;                           /* `to`, or NULL */
    int first, small_step, tap_step, large_step; /* in the stored filters */
    int small, large, kernel;
    float scale;
} Arranging;
KERNEL(arrange_kernel, Arranging);
KERNEL(gather_kernel, Arranging);

/* winograd.cu. A tensor's spectrum is [position, tile, channel]. */

typedef struct {
    RawEpilogue epilogue;
    const float *in;
    Shape shape;
    int kernel;
    int across, down; /* tiles in a sample */
    int count;        /* of tiles times channels */
    int is_error;
    int padding, unused;
} Tiling;
KERNEL(to_spectrum_kernel, Tiling);
KERNEL(from_spectrum_kernel, Tiling);
KERNEL(filters_to_spectrum_kernel, Arranging);
KERNEL(filters_from_spectrum_kernel, Arranging);

/* sums.cu. Sums over a tensor's pixels take two kernels: the first leaves [channel, part], and one of the
 * others adds the parts, with a warp for each channel. */

typedef struct {
    double plain, weighted; /* the sums of `a`, and of a * b */
} Sums;

/* With a kernel, `b` is `large`, and each of its taps counts as further channels. */
typedef struct {
    const float *a, *b;
    Sums *sums;
    Sliding sliding;
    int rows, width; /* a block takes `width` channels */
} Summing;
KERNEL(sum_kernel, Summing);

typedef struct {
    const Sums *sums;
    int channels, parts;
} Summed;

/* A gradient that is being added to. */
typedef struct {
    float *values;
    const float *before; /* the same, or NULL while it is zero */
} Growing;

typedef struct {
    Summed summed;
    Growing gradient;
    const float *positive; /* if given, the gradient is 0 where this is not above 0 */
    int weighted;
    float scale;
} ChannelGradient;
KERNEL(channel_gradient_kernel, ChannelGradient);

typedef struct {
    Summed summed;
    float *mean, *variance;
    double count;
} Measuring;
KERNEL(measure_kernel, Measuring);

typedef struct {
    const float *mean, *variance;
    float *running_mean, *running_variance;
    float momentum, unbias;
    int64_t channels;
} Tracking;
KERNEL(track_kernel, Tracking);

typedef struct {
    RawEpilogue epilogue;
    const float *in, *error, *gain, *shift, *mean, *variance;
    float *through; /* [2, channel]: what the error does through the mean, and through the variance */
    Summed summed;
    Growing gain_gradient, shift_gradient;
    double each; /* 1 / the count of values, or 0 for running statistics */
    float epsilon, scale;
} Normalising;
KERNEL(normalise_kernel, Normalising);
KERNEL(norm_gradients_kernel, Normalising);
KERNEL(norm_adjoint_kernel, Normalising);

/* product.cu */

/* out[part, batch, m, n] = scale * the sum over a part of k of a[batch](m, k) * b[batch](n, k), finished. */
typedef enum { A_MK_B_NK, A_MK_B_KN, A_KM_B_KN, LAYOUTS } Layout;

typedef struct {
    RawEpilogue epilogue;
    const float *a, *b;
    int m, n, k;
    Layout layout;
    int batches, parts;
    int depth; /* of a part */
    float scale;
} Product;

/* A block makes rows x columns of the result, and a thread tall x wide. Its `teams` share each `depth` of k.
 */
typedef struct {
    int rows, columns, tall, wide, depth, teams;
    const void *kernels[LAYOUTS];
} Tile;

#ifdef __cplusplus
extern "C" const Tile product_tiles[];
#else
extern const Tile product_tiles[]; /* ends with {0} */
#endif

#pragma GCC diagnostic pop
