#include "backend/ref/ref.h"

#include <math.h>
#include <string.h>

static size_t pixel_count(const Tensor *tensor) {
    return (size_t)tensor->shape.height * tensor->shape.width;
}

static size_t place(const Tensor *tensor, int sample, size_t pixel, int channel) {
    return sample * tensor->stride + pixel * tensor->pitch + channel;
}

void ref_clear(const Slice *slice, Tensor *tensor) {
    memset(tensor->values, 0, slice->samples * tensor->stride * sizeof(float));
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

void ref_activate(const Slice *slice, Activation activation, Tensor *tensor, Tensor *slope) {
    for (int n = 0; n < slice->samples; n++)
        for (size_t p = 0; p < pixel_count(tensor); p++) {
            if (activation == ACTIVATION_SOFTMAX)
                softmax(&tensor->values[place(tensor, n, p, 0)], tensor->shape.channels);
            for (int c = 0; c < tensor->shape.channels; c++) {
                const size_t i = place(tensor, n, p, c);
                const Response response = respond(activation, tensor->values[i]);
                tensor->values[i] = (float)response.value;
                if (slope)
                    slope->values[i] = (float)response.slope;
            }
        }
}

void ref_mix(const Slice *slice, Tensor *out, Gate gate, const Term *terms, int count) {
    for (size_t i = 0; i < slice->samples * out->stride; i++) {
        float sum = 0;
        for (const Term *term = terms; term < terms + count; term++)
            sum += term->scale * (term->tensor->values[i] - (term->minus ? term->minus->values[i] : 0));
        if (gate.positive && gate.positive->values[i] <= 0)
            sum = 0;
        out->values[i] = gate.times ? sum * gate.times->values[i] : sum;
    }
}

static void by_channel(const Slice *slice, const float *numbers, bool multiply, const Tensor *in,
                       Tensor *out) {
    if (in->values != out->values)
        memcpy(out->values, in->values, slice->samples * out->stride * sizeof(float));
    const int channels = out->shape.channels;
    for (int n = 0; n < slice->samples; n++)
        for (size_t p = 0; p < pixel_count(out); p++) {
            float *restrict pixel = &out->values[place(out, n, p, 0)];
            for (int c = 0; c < channels; c++)
                pixel[c] = multiply ? pixel[c] * (numbers[c] > 0 ? numbers[c] : 0) : pixel[c] + numbers[c];
        }
}

void ref_shift(const Slice *slice, const Weights *weights, const Tensor *in, Tensor *out) {
    by_channel(slice, weights->parts[0], false, in, out);
}

void ref_scale(const Slice *slice, const Weights *weights, const Tensor *in, Tensor *out) {
    by_channel(slice, weights->parts[0], true, in, out);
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
