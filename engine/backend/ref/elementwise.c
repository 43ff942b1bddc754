#include "backend/ref/ref.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t place(const Tensor *tensor, int sample, size_t pixel, int channel) {
    return sample * tensor->stride + pixel * tensor->pitch + channel;
}

void ref_clear(const Slice *slice, Tensor *tensor) {
    memset(tensor->values, 0, slice->samples * tensor->stride * sizeof(float));
}

void ref_clear_padding(const Slice *slice, const Tensor *tensor) {
    const int channels = tensor->shape.channels;
    const size_t used = pixel_count(tensor) * tensor->pitch;
    for (int n = 0; n < slice->samples; n++) {
        for (size_t p = 0; channels < tensor->pitch && p < pixel_count(tensor); p++)
            memset(&tensor->values[place(tensor, n, p, channels)], 0,
                   (tensor->pitch - channels) * sizeof(float));
        memset(tensor->values + n * tensor->stride + used, 0, (tensor->stride - used) * sizeof(float));
    }
}

void ref_write(const Slice *slice, Tensor *tensor, const float *values) {
    ref_clear(slice, tensor);
    for (int n = 0; n < slice->samples; n++)
        for (int c = 0; c < tensor->shape.channels; c++)
            for (size_t p = 0; p < pixel_count(tensor); p++)
                tensor->values[place(tensor, n, p, c)] = *values++;
}

void ref_read(const Slice *slice, const Tensor *tensor, float *values) {
    for (int n = 0; n < slice->samples; n++)
        for (int c = 0; c < tensor->shape.channels; c++)
            for (size_t p = 0; p < pixel_count(tensor); p++)
                *values++ = tensor->values[place(tensor, n, p, c)];
}

typedef struct {
    double value, slope;
} Response;

/* In the tanh form, as the field's libraries have it. */
static Response gelu(double x) {
    const double root = sqrt(2 / M_PI), cubic = 0.044715;
    const double t = tanh(root * (x + cubic * x * x * x));
    return (Response){x * (1 + t) / 2, (1 + t) / 2 + x * (1 - t * t) * root * (1 + 3 * cubic * x * x) / 2};
}

static Response respond(Activation activation, double x) {
    switch (activation) {
    case ACTIVATION_RELU:
        return x <= 0 ? (Response){0, 0} : (Response){x, 1};
    case ACTIVATION_RELU_PASS:
        return (Response){x <= 0 ? 0 : x, 1};
    case ACTIVATION_RELU6:
        return x <= 0 ? (Response){0, 0} : x >= 6 ? (Response){6, 0} : (Response){x, 1};
    case ACTIVATION_LEAKY:
        return x <= 0 ? (Response){0.01 * x, 0.01} : (Response){x, 1};
    case ACTIVATION_GELU:
        return gelu(x);
    case ACTIVATION_TANH:
        return (Response){tanh(x), 1 - tanh(x) * tanh(x)};
    case ACTIVATION_SIGMOID:
        return (Response){1 / (1 + exp(-x)), 1 / (2 + exp(-x) + exp(x))};
    case ACTIVATION_HARDTANH:
        return fabs(x) >= 1 ? (Response){copysign(1, x), 0} : (Response){x, 1};
    default:
        return (Response){x, 1};
    }
}

static void softmax(float *units, int count) {
    double largest = units[0], sum = 0;
    for (int i = 1; i < count; i++)
        largest = fmax(largest, units[i]);
    for (int i = 0; i < count; i++)
        sum += exp(units[i] - largest);
    for (int i = 0; i < count; i++)
        units[i] = (float)(exp(units[i] - largest) / sum);
}

static float gated(Gate gate, size_t i, float value) {
    if (gate.positive && (gate.positive->values[i] <= 0 || (gate.capped && gate.positive->values[i] >= 6)))
        value = 0;
    return gate.times ? value * gate.times->values[i] : value;
}

static void finish_pixel(const Finish *finish, float *results, const Tensor *out, size_t first) {
    for (int c = 0; c < out->shape.channels; c++)
        results[c] = results[c] + (finish->bias ? finish->bias->parts[0][c] : 0) +
                     (finish->plus ? finish->plus->values[first + c] : 0);
    if (finish->activation == ACTIVATION_SOFTMAX)
        softmax(results, out->shape.channels);
    for (int c = 0; c < out->shape.channels; c++) {
        const Response response = respond(finish->activation, results[c]);
        out->values[first + c] = gated(finish->gate, first + c, (float)response.value);
        if (finish->slope)
            finish->slope->values[first + c] = (float)response.slope;
    }
}

void ref_produce(const Slice *slice, Result result, const void *context, Tensor *out, const Finish *finish) {
    float *results = allocate(out->shape.channels, sizeof(float));
    for (int n = 0; n < slice->samples; n++)
        for (size_t p = 0; p < pixel_count(out); p++) {
            for (int c = 0; c < out->shape.channels; c++)
                results[c] = (float)result(context, n, (int)p, c);
            finish_pixel(finish, results, out, place(out, n, p, 0));
        }
    free(results);
    ref_clear_padding(slice, out);
    if (finish->slope)
        ref_clear_padding(slice, finish->slope);
}

static double copied(const void *in, int sample, int pixel, int channel) {
    return pixel_of(in, sample, 0, pixel)[channel];
}

void ref_finish(const Slice *slice, const Tensor *in, Tensor *out, const Finish *finish) {
    ref_produce(slice, copied, in, out, finish);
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
    const float *factors = weights->parts[0];
    for (int n = 0; n < slice->samples; n++)
        for (size_t p = 0; p < pixel_count(out); p++) {
            const size_t first = place(out, n, p, 0);
            for (int c = 0; c < out->shape.channels; c++)
                out->values[first + c] = in->values[first + c] * (factors[c] > 0 ? factors[c] : 0);
        }
    ref_clear_padding(slice, out);
}

void ref_sum_channels(const Slice *slice, const Weights *weights, const Tensor *in, const Tensor *error,
                      float scale, float *restrict sums) {
    const float *factors = weights->parts[0];
    const int channels = error->shape.channels;
    for (int n = 0; n < slice->samples; n++)
        for (size_t p = 0; p < pixel_count(error); p++) {
            const size_t first = place(error, n, p, 0);
            if (in)
                for (int c = 0; c < channels; c++)
                    sums[c] +=
                        scale * error->values[first + c] * in->values[first + c] * (float)(factors[c] > 0);
            else
                for (int c = 0; c < channels; c++)
                    sums[c] += scale * error->values[first + c];
        }
}
