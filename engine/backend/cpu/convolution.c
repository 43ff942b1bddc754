/* Convolution weights: their layout, and the forms of them that follow each update. */
#include "backend/cpu/convolution.h"

#include <string.h>

/* The rows of a panel that are refreshed together. */
enum { REFRESH_ROWS = 16 };

static const Method *fastest_method(const Backend *backend, const WeightsSpec *spec) {
    const Method *const transforms[] = {&by_winograd, &by_bands}, *fastest = &by_patches;
    for (size_t i = 0; i < COUNT_OF(transforms) && cpu_of(backend)->winograd; i++)
        if (transforms[i]->cycles(spec) < fastest->cycles(spec))
            fastest = transforms[i];
    return fastest;
}

void reserve_zeros(Backend *backend, size_t count) {
    Cpu *cpu = cpu_of(backend);
    if (count > cpu->zero_count)
        cpu->zeros = allocate_floats(backend, cpu->zero_count = count);
}

static Weights *create(Backend *backend, const WeightsSpec *spec) {
    Filters *self = arena_allocate(backend->arena, sizeof *self);
    self->method = fastest_method(backend, spec);
    self->outputs = pitch_of(backend, spec->above.channels);
    const int tasks = self->method->prepare(backend, self, spec);
    const int rows = rows_in_slice(backend, spec->above);
    self->matrix_step = spread((size_t)self->inputs * self->outputs);
    weights_allocate(
        backend, &self->base, spec, self->matrices * self->matrix_step,
        copies_for(backend, at_most(divide_up(MOST_SHARES, tasks), rows / (4 * FEWEST_SHARED_ROWS))));
    self->transposed = allocate_floats(backend, self->base.stored);
    return &self->base;
}

size_t filter_place(const Filters *self, int to, int from, int tap) {
    const Panels matrix = first_matrix(self, true);
    return self->matrices > 1 ? tap * self->matrix_step + panel_place(matrix, from, to)
                              : panel_place(matrix, tap * self->base.spec.below.channels + from, to);
}

/* Copies between a weights file's order and a part's. */
static void rearrange(const Weights *weights, const float *source, float *target, bool packing) {
    const WeightsSpec spec = weights->spec;
    const int taps = spec.kernel * spec.kernel;
    for (int first = 0; first < spec.above.channels; first += 8)
        for (int column = 0; column < spec.below.channels * taps; column++) {
            size_t packed = filter_place((const Filters *)weights, first, column / taps, column % taps);
            for (int to = first; to < at_most(first + 8, spec.above.channels); to++, packed++) {
                const size_t stored = (size_t)to * spec.below.channels * taps + column;
                target[packing ? packed : stored] = source[packing ? stored : packed];
            }
        }
}

static void refresh(Backend *backend, Weights *weights, const Update *update, Portion portion,
                    float *scratch) {
    (void)update, (void)scratch;
    const Filters *self = (Filters *)weights;
    const Panels up = first_matrix(self, true), down = first_matrix(self, false);
    const int each = divide_up(self->inputs, REFRESH_ROWS);
    const Span blocks = portion_of(portion, each * divide_up(self->outputs, PANEL));
    for (int block = blocks.first; block < blocks.end; block++) {
        const Span inputs = block_from(block % each * REFRESH_ROWS, REFRESH_ROWS, self->inputs);
        const Span outputs = block_from(block / each * PANEL, PANEL, self->outputs);
        for (int i = 0; i < self->matrices; i++)
            kernels_of(backend)->transpose(panel_at(up, inputs.first, outputs.first) + i * self->matrix_step,
                                           span_length(outputs), span_length(inputs), span_length(outputs),
                                           panel_at(down, outputs.first, inputs.first) +
                                               (self->matrices - 1 - i) * self->matrix_step,
                                           panel_width(down, inputs.first));
        if (self->spectra[ROUTE_UP]) {
            self->method->refresh(backend, self, true, inputs, outputs);
            self->method->refresh(backend, self, false, outputs, inputs);
        }
    }
}

static void write_part(Backend *backend, Weights *weights, int part, const float *values) {
    rearrange(weights, values, weights->parts[part], true);
    if (part == 0)
        refresh(backend, weights, NULL, WHOLE, NULL);
}

static void read_part(Backend *backend, const Weights *weights, int part, float *values) {
    (void)backend;
    rearrange(weights, weights->parts[part], values, false);
}

static void take_gradient(Backend *backend, Weights *weights, Route route, float *values) {
    total_gradient(backend, weights, route, WHOLE);
    rearrange(weights, weights->gradients[route], values, false);
    memset(weights->gradients[route], 0, weights->stored * sizeof(float));
}

static void apply(const Slice *slice, Weights *weights, Route route, const Tensor *in, Tensor *out,
                  const Epilogue *epilogue) {
    const Filters *self = (Filters *)weights;
    const bool rises = route_rises(route);
    self->method->apply(&(Convolution){slice, self, route, rises, rises ? in : out, rises ? out : in,
                                       raw_epilogue(out, epilogue)});
}

/* <error, down(in)> is <up(error), in>, so both routes have the gradient of the way up. */
static void add_gradient(const Slice *slice, Weights *weights, Route route, const Tensor *in,
                         const Tensor *error, float scale) {
    const Filters *self = (Filters *)weights;
    const bool rises = route_rises(route);
    if (scale != 0)
        self->method->add_gradient(
            &(Convolution){slice, self, route, true, rises ? in : error, rises ? error : in, .scale = scale});
}

const WeightsOperations cpu_convolution = {
    create,
    write_part,
    read_part,
    apply,
    add_gradient,
    take_gradient,
    {[STAGE_STEP] = step_weights, [STAGE_REFRESH] = refresh},
};
