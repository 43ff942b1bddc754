/* A kernel whose way down reads [out, in, k, k] as [in, out, k, k]. That is two convolutions, each with only
 * a way up, which copy one list of weights. */
#include "backend/cpu/convolution.h"

#include "backend/ref/ref.h"

typedef struct {
    Weights base; /* as in a weights file */
    Weights *ways[DIRECTIONS];
    int *places[DIRECTIONS]; /* of each weight in each way */
} Reshaped;

static Weights *create(Backend *backend, const WeightsSpec *spec) {
    Reshaped *self = arena_allocate(backend->arena, sizeof *self);
    const int count = (int)weights_count(spec), taps = spec->kernel * spec->kernel;
    weights_allocate(backend, &self->base, spec, round_up(count, PANEL), 1);
    for (int route = 0; route < DIRECTIONS; route++) {
        const Shape from = route == ROUTE_UP ? spec->below : spec->above,
                    to = route == ROUTE_UP ? spec->above : spec->below;
        self->ways[route] =
            weights_create(backend, &(WeightsSpec){WEIGHTS_CONVOLUTION, from, to, spec->kernel,
                                                   .learns = {spec->learns[route]},
                                                   .padding = padding_of(spec, route == ROUTE_UP)});
        self->places[route] = arena_allocate(backend->values, count * sizeof(int));
        for (int i = 0; i < count && !backend->workload.dry; i++)
            self->places[route][i] = (int)filter_place((Filters *)self->ways[route], i / taps / from.channels,
                                                       i / taps % from.channels, i % taps);
    }
    return &self->base;
}

static void write_part(Backend *backend, Weights *weights, int part, const float *values) {
    ref_weights_write(backend, weights, part, values);
    for (int route = 0; route < DIRECTIONS && part == 0; route++)
        weights_write(backend, ((Reshaped *)weights)->ways[route], 0, values);
}

static void apply(const Slice *slice, Weights *weights, Route route, const Tensor *in, Tensor *out,
                  const Epilogue *epilogue) {
    cpu_convolution.apply(slice, ((Reshaped *)weights)->ways[route % DIRECTIONS],
                          (int)route < DIRECTIONS ? ROUTE_UP : ROUTE_UP_ADJOINT, in, out, epilogue);
}

static void add_gradient(const Slice *slice, Weights *weights, Route route, const Tensor *in,
                         const Tensor *error, float scale) {
    cpu_convolution.add_gradient(slice, ((Reshaped *)weights)->ways[route], ROUTE_UP, in, error, scale);
}

static void take_gradient(Backend *backend, Weights *weights, Route route, float *values) {
    cpu_convolution.take_gradient(backend, ((Reshaped *)weights)->ways[route], ROUTE_UP, values);
}

static void gather(Backend *backend, Weights *weights, const Update *update, Portion portion,
                   float *scratch) {
    (void)update, (void)scratch;
    for (int route = 0; route < DIRECTIONS; route++)
        if (weights->added[route])
            total_gradient(backend, ((Reshaped *)weights)->ways[route], ROUTE_UP, portion);
}

static void step(Backend *backend, Weights *weights, const Update *update, Portion portion, float *scratch) {
    const Reshaped *self = (Reshaped *)weights;
    const Span floats = floats_of(weights, portion);
    const int end = at_most(floats.end, (int)weights_count(&weights->spec));
    for (int route = 0; route < DIRECTIONS; route++) {
        float *totals = weights->added[route] ? self->ways[route]->gradients[ROUTE_UP] : NULL;
        for (int i = floats.first; totals && i < end; i++) {
            weights->gradients[route][i] = totals[self->places[route][i]];
            totals[self->places[route][i]] = 0;
        }
    }
    step_weights(backend, weights, update, portion, scratch);
    for (int route = 0; route < DIRECTIONS; route++)
        for (int i = floats.first; i < end; i++)
            self->ways[route]->parts[0][self->places[route][i]] = weights->parts[0][i];
}

static void refresh(Backend *backend, Weights *weights, const Update *update, Portion portion,
                    float *scratch) {
    for (int route = 0; route < DIRECTIONS; route++)
        cpu_convolution.update[STAGE_REFRESH](backend, ((Reshaped *)weights)->ways[route], update, portion,
                                              scratch);
}

const WeightsOperations cpu_reshaped = {
    create, write_part, ref_weights_read, apply, add_gradient, take_gradient, {gather, step, refresh},
};
