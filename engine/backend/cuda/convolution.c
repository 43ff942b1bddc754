/* Convolutions as products of matrices: of Winograd's spectra where that pays, and otherwise of patches. */
#include "backend/cuda/table.h"

typedef struct {
    Weights weights;
    bool winograd;
    float *matrices[ROUTE_COUNT]; /* of the filters, made when first needed after each update */
    float *kept;                  /* the spectrum of what rose, which its gradient and the way down use too */
} Convolution;

enum { LEAST_SPECTRAL_CHANNELS = 8 };

static int tiles_in(Shape shape, int kernel) {
    return divide_up(shape.height, tile_side(kernel)) * divide_up(shape.width, tile_side(kernel));
}

static bool suits_winograd(const WeightsSpec *spec) {
    return spec->stride == 1 && (spec->kernel == 3 || spec->kernel == 5) &&
           at_most(spec->below.channels, spec->above.channels) >= LEAST_SPECTRAL_CHANNELS &&
           2 * POSITIONS * tiles_in(spec->above, spec->kernel) <=
               pixels_in(spec->above) * spec->kernel * spec->kernel;
}

Weights *gpu_create_convolution(Backend *backend, const WeightsSpec *spec) {
    Convolution *self = arena_allocate(backend->arena, sizeof *self);
    weights_allocate(backend, &self->weights, spec, weights_count(spec), 1);
    self->winograd = ((const Gpu *)backend->state)->winograd && suits_winograd(spec);
    const size_t floats = self->winograd ? (size_t)POSITIONS * spec->below.channels * spec->above.channels
                                         : weights_count(spec);
    for (Route route = 0; route < ROUTE_COUNT; route++) /* the same route, under two names */
        self->matrices[route] = (int)route < DIRECTIONS || spec->reshaped
                                    ? allocate_floats(backend, floats)
                                    : self->matrices[ROUTE_DOWN_ADJOINT - route];
    if (self->winograd)
        self->kept = allocate_floats(backend, (size_t)POSITIONS * backend->facts.capacity *
                                                  tiles_in(spec->above, spec->kernel) * spec->below.channels);
    return &self->weights;
}

/* One use of a convolution. */
typedef struct {
    Gpu *gpu;
    int samples;
    Convolution *self;
    Route route;
    bool large_is_input; /* the patches are the large tensor's; if it is the output, the taps go backwards */
    Sliding sliding;
} Use;

/* Without a stride either side can be the large one, and fewer channels make smaller patches. */
static Use use_of(const Slice *slice, Weights *weights, Route route, const Tensor *in, const Tensor *out) {
    Convolution *self = (Convolution *)weights;
    const WeightsSpec *spec = &weights->spec;
    const bool input = spec->stride > 1
                           ? route_rises(route)
                           : self->winograd || spec->kernel == 1 || in->shape.channels <= out->shape.channels;
    return (Use){gpu_of(slice),
                 slice->samples,
                 self,
                 route,
                 input,
                 {(input ? in : out)->shape, (input ? out : in)->shape, spec->kernel, spec->stride,
                  padding_of(spec, input == route_rises(route))}};
}

static int taps_of(const Use *use) {
    return use->sliding.kernel * use->sliding.kernel;
}

static Arranging arranging(const Use *use) {
    const KernelMap map = kernel_map(&use->self->weights.spec, use->route);
    const bool input = use->large_is_input;
    return (Arranging){
        .first = (int)(input ? map.first : map.first + (taps_of(use) - 1) * map.tap_step),
        .small_step = (int)(input ? map.to_step : map.from_step),
        .tap_step = (int)(input ? map.tap_step : -map.tap_step),
        .large_step = (int)(input ? map.from_step : map.to_step),
        .small = use->sliding.small.channels,
        .large = use->sliding.large.channels,
        .kernel = use->sliding.kernel,
    };
}

static size_t arranging_threads(const Use *use) {
    return (size_t)use->sliding.small.channels * use->sliding.large.channels *
           (use->self->winograd ? 1 : taps_of(use));
}

typedef enum { FILTERS, PATCHES, INPUT_SPECTRUM, ERROR_SPECTRUM, OUTPUT_SPECTRUM } Form;

static const float *filters_for(const Use *use) {
    const Convolution *self = use->self;
    Arranging job = arranging(use);
    const Recipe recipe = {self->weights.parts[0],
                           {FILTERS, job.first, job.small_step, job.tap_step, job.large_step, job.small}};
    const float *found = memo_find(use->gpu, &recipe);
    if (found)
        return found;
    job.from = gpu_reads(use->gpu, recipe.source);
    job.to = gpu_writes(use->gpu, self->matrices[use->route]);
    LAUNCH(use->gpu, self->winograd ? filters_to_spectrum_kernel : arrange_kernel, arranging_threads(use),
           job);
    return memo_keep(use->gpu, &recipe, job.to);
}

static Recipe recipe_for(const Use *use, const Tensor *tensor, Form form) {
    const Shape shape = tensor->shape;
    return (Recipe){tensor->values,
                    {form, use->samples, shape.channels, shape.height, shape.width, use->sliding.kernel,
                     use->sliding.stride, use->sliding.padding}};
}

static int patch_count(const Use *use) {
    return use->samples * pixels_in(use->sliding.small);
}

static int patch_size(const Use *use) {
    return taps_of(use) * use->sliding.large.channels;
}

static const float *patches_of(const Use *use, const Tensor *large) {
    Gpu *gpu = use->gpu;
    const Recipe recipe = recipe_for(use, large, PATCHES);
    const float *found =
        taps_of(use) == 1 && use->sliding.stride == 1 ? large->values : memo_find(gpu, &recipe);
    if (found)
        return found;
    const size_t count = (size_t)patch_count(use) * patch_size(use);
    float *patches = gpu_scratch(gpu, count);
    LAUNCH(gpu, unfold_kernel, divide_up(count, SEVERAL),
           (Convolving){gpu_uses(gpu, plain_epilogue(patches, count)), gpu_reads(gpu, large->values), NULL,
                        use->sliding});
    return memo_keep(gpu, &recipe, patches);
}

static int tile_count(const Use *use) {
    return use->samples * tiles_in(use->sliding.small, use->sliding.kernel);
}

static size_t spectrum_size(const Use *use, const Tensor *tensor) {
    return (size_t)POSITIONS * tile_count(use) * tensor->shape.channels;
}

static Tiling tiling(const Use *use, RawEpilogue epilogue, const float *in, Shape shape, Form form) {
    const int kernel = use->sliding.kernel;
    return (Tiling){gpu_uses(use->gpu, epilogue),
                    gpu_reads(use->gpu, in),
                    shape,
                    kernel,
                    divide_up(use->sliding.small.width, tile_side(kernel)),
                    divide_up(use->sliding.small.height, tile_side(kernel)),
                    tile_count(use) * shape.channels,
                    form == ERROR_SPECTRUM,
                    form == INPUT_SPECTRUM ? use->sliding.padding : 0};
}

static const float *spectrum_of(const Use *use, const Tensor *tensor, Form form) {
    const Recipe recipe = recipe_for(use, tensor, form);
    const float *found = memo_find(use->gpu, &recipe);
    if (found)
        return found;
    const size_t count = spectrum_size(use, tensor);
    float *spectrum =
        form == INPUT_SPECTRUM && use->route == ROUTE_UP ? use->self->kept : gpu_scratch(use->gpu, count);
    const Tiling job = tiling(use, plain_epilogue(spectrum, count), tensor->values, tensor->shape, form);
    LAUNCH(use->gpu, to_spectrum_kernel, job.count, job);
    return memo_keep(use->gpu, &recipe, spectrum);
}

static void convolve_spectra(const Use *use, const Tensor *in, const Tensor *out, RawEpilogue epilogue) {
    const float *filters = filters_for(use), *spectrum = spectrum_of(use, in, INPUT_SPECTRUM);
    const size_t count = spectrum_size(use, out);
    float *result = gpu_scratch(use->gpu, count);
    gpu_multiply(use->gpu, (Product){plain_epilogue(result, count), spectrum, filters, tile_count(use),
                                     out->shape.channels, in->shape.channels, A_MK_B_KN, .batches = POSITIONS,
                                     .scale = 1});
    const Tiling job = tiling(use, epilogue, result, out->shape, OUTPUT_SPECTRUM);
    LAUNCH(use->gpu, from_spectrum_kernel, job.count, job);
}

static void convolve_patches(const Use *use, const Tensor *in, RawEpilogue epilogue) {
    Gpu *gpu = use->gpu;
    const float *filters = filters_for(use);
    const int rows = patch_count(use), size = patch_size(use), channels = use->sliding.small.channels;
    if (use->large_is_input) {
        gpu_multiply(gpu, (Product){epilogue, patches_of(use, in), filters, rows, channels, size, A_MK_B_NK,
                                    .batches = 1, .scale = 1});
        return;
    }
    float *patches = gpu_scratch(gpu, (size_t)rows * size);
    gpu_multiply(gpu, (Product){plain_epilogue(patches, (size_t)rows * size), in->values, filters, rows, size,
                                channels, A_MK_B_KN, .batches = 1, .scale = 1});
    LAUNCH(gpu, fold_kernel, threads_for_quads(use->samples, use->sliding.large),
           (Convolving){gpu_uses(gpu, epilogue), gpu_reads(gpu, patches), NULL, use->sliding});
}

void gpu_convolve(const Slice *slice, Weights *weights, Route route, const Tensor *in, Tensor *out,
                  const Epilogue *epilogue) {
    const Use use = use_of(slice, weights, route, in, out);
    if (use.self->winograd)
        convolve_spectra(&use, in, out, gpu_epilogue(slice, out, epilogue));
    else
        convolve_patches(&use, in, gpu_epilogue(slice, out, epilogue));
}

static Product gradient_product(const Use *use, const Tensor *in, const Tensor *error) {
    if (!use->self->winograd)
        return (Product){.a = (use->large_is_input ? error : in)->values,
                         patches_of(use, use->large_is_input ? in : error),
                         use->sliding.small.channels,
                         patch_size(use),
                         patch_count(use),
                         A_KM_B_KN,
                         .batches = 1,
                         .scale = 1};
    const float *inputs = spectrum_of(use, in, INPUT_SPECTRUM),
                *errors = spectrum_of(use, error, ERROR_SPECTRUM);
    return (Product){.a = inputs,
                     errors,
                     in->shape.channels,
                     error->shape.channels,
                     tile_count(use),
                     A_KM_B_KN,
                     .batches = POSITIONS,
                     .scale = 1};
}

void gpu_convolution_gradient(const Slice *slice, Weights *weights, Route route, const Tensor *in,
                              const Tensor *error, float scale) {
    const Use use = use_of(slice, weights, route, in, error);
    Product product = gradient_product(&use, in, error);
    const size_t count = (size_t)product.batches * product.m * product.n;
    product.epilogue = plain_epilogue(gpu_scratch(use.gpu, count), count);
    gpu_multiply(use.gpu, product);
    Arranging job = arranging(&use);
    job.from = gpu_reads(use.gpu, product.epilogue.out);
    job.to = gpu_writes(use.gpu, weights->gradients[route]);
    job.plus = gradient_so_far(slice, weights, route);
    job.scale = scale;
    LAUNCH(use.gpu, use.self->winograd ? filters_from_spectrum_kernel : gather_kernel,
           arranging_threads(&use), job);
}
