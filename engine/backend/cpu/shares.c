/* Gradients that are summed in an order that no thread count changes, and the optimizer's step from them. */
#include "backend/cpu/cpu.h"

#include <string.h>

/* The floats that go through the optimizer together. */
enum { CHUNK = 16 * PANEL };

int copies_for(const Backend *backend, int wanted) {
    return backend->one_lane ? at_least(at_most(wanted, MOST_SHARES), 1)
                             : divide_up(backend->workload.batch, backend->facts.capacity);
}

int shares_in_slice(const Backend *backend, const Weights *weights) {
    return backend->one_lane ? weights->copies : 1;
}

float *share_gradient(const Slice *slice, const Weights *weights, Route route, int share) {
    const int copy = slice->backend->one_lane ? share : slice->first / slice->backend->facts.capacity;
    return weights->gradients[route] + copy * weights->stored;
}

Span floats_of(const Weights *weights, Portion portion) {
    const Span blocks = portion_of(portion, divide_up(weights->stored, PANEL));
    return (Span){blocks.first * PANEL, at_most(blocks.end * PANEL, (int)weights->stored)};
}

static void collect(const Backend *backend, const Weights *weights, Route route, Span chunk, float *total) {
    kernels_of(backend)->collect(weights->gradients[route] + chunk.first, weights->copies, weights->stored,
                                 span_length(chunk), total);
}

void total_gradient(const Backend *backend, const Weights *weights, Route route, Portion portion) {
    const Span floats = floats_of(weights, portion);
    _Alignas(64) float total[CHUNK];
    for (int first = floats.first; first < floats.end; first += CHUNK) {
        const Span chunk = block_from(first, CHUNK, floats.end);
        collect(backend, weights, route, chunk, total);
        memcpy(weights->gradients[route] + first, total, span_length(chunk) * sizeof(float));
    }
}

void step_weights(Backend *backend, Weights *weights, const Update *update, Portion portion, float *scratch) {
    (void)scratch;
    static const float zeros[CHUNK];
    const Span floats = floats_of(weights, portion);
    _Alignas(64) float totals[DIRECTIONS][CHUNK];
    for (int first = floats.first; first < floats.end; first += CHUNK) {
        const Span chunk = block_from(first, CHUNK, floats.end);
        Block block = {.count = span_length(chunk)};
        for (int part = 0; part <= weights->spec.moments; part++)
            block.parts[part] = weights->parts[part] + first;
        for (Route route = 0; (int)route < DIRECTIONS; route++) {
            if (weights->added[route])
                collect(backend, weights, route, chunk, totals[route]);
            if (weights->spec.learns[route])
                block.gradients[route] = weights->added[route] ? totals[route] : zeros;
        }
        kernels_of(backend)->update(update, block);
    }
}
