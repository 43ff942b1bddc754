#include "backend/ref/ref.h"

#include <string.h>

#define INLINE static inline
typedef double Vector;
#include "backend/scalars.h"

#include "backend/respond.h"

void ref_write(const Slice *slice, Tensor *tensor, const float *values) {
    for (int n = 0; n < slice->samples; n++)
        for (int c = 0; c < tensor->shape.channels; c++)
            for (int p = 0; p < pixel_count(tensor); p++)
                pixel_of(tensor, n, 0, p)[c] = *values++;
}

static float gated(Gate gate, size_t i, float value) {
    if (gate.positive && (gate.positive->values[i] <= 0 || (gate.capped && gate.positive->values[i] >= 6)))
        value = 0;
    return gate.times ? value * gate.times->values[i] : value;
}

void ref_produce(const Slice *slice, Result result, const void *context, Tensor *out,
                 const Epilogue *epilogue) {
    for (size_t i = 0; i < slice->samples * out->stride; i++) {
        const int c = (int)(i % out->pitch);
        const float sum =
            (float)result(context, (int)(i / out->stride), (int)(i % out->stride / out->pitch), c) +
            (epilogue->bias ? epilogue->bias->parts[0][c] : 0) +
            (epilogue->plus ? epilogue->plus->values[i] : 0);
        double slope;
        out->values[i] = gated(epilogue->gate, i, (float)respond(epilogue->activation, sum, &slope));
        if (epilogue->slope)
            epilogue->slope->values[i] = (float)slope;
    }
}

static double copied(const void *in, int sample, int pixel, int channel) {
    return pixel_of(in, sample, 0, pixel)[channel];
}

void ref_finish(const Slice *slice, const Tensor *in, Tensor *out, const Epilogue *epilogue) {
    ref_produce(slice, copied, in, out, epilogue);
}

void ref_mix(const Slice *slice, Tensor *out, Gate gate, const Term *terms, int count) {
    for (size_t i = 0; i < slice->samples * out->stride; i++) {
        float sum = 0;
        for (const Term *term = terms; term < terms + count; term++)
            sum += term->scale * (term->tensor->values[i] - (term->minus ? term->minus->values[i] : 0));
        out->values[i] = gated(gate, i, sum);
    }
}

void ref_scale(const Slice *slice, const Weights *weights, const Tensor *in, Tensor *out) {
    for (size_t i = 0; i < slice->samples * out->stride; i++)
        out->values[i] = in->values[i] * fmaxf(weights->parts[0][i % out->pitch], 0);
}

void ref_copy_channels(const Slice *slice, const Tensor *from, int from_first, Tensor *to, int to_first,
                       int count) {
    for (int row = 0; row < slice->samples * pixel_count(to); row++)
        memcpy(row_of(to, row) + to_first, row_of(from, row) + from_first, count * sizeof(float));
}
