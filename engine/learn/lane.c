#include "learn/lane.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

static Shape shape_at(const Lane *lane, int l) {
    return lane->learner->network.architecture.shapes[l];
}

Tensor *lane_tensor(const Lane *lane, int l, bool reused) {
    const bool feeds_kernels =
        lane->learner->network.architecture.links[l == 1 ? 1 : l - 1].kind == WEIGHTS_CONVOLUTION;
    return tensor_create(lane->learner->network.backend, shape_at(lane, l), reused && feeds_kernels);
}

/* ReLU's slope shows in its value. Softmax's is already part of the cross-entropy's error. */
static bool keeps_slope(Activation activation) {
    return activation != ACTIVATION_RELU && activation != ACTIVATION_LINEAR &&
           activation != ACTIVATION_RELU_PASS && activation != ACTIVATION_SOFTMAX;
}

Prediction lane_prediction(const Lane *lane, int l, Activation activation, bool reused) {
    return (Prediction){activation, lane_tensor(lane, l, reused),
                        keeps_slope(activation) ? lane_tensor(lane, l, false) : NULL};
}

Activation activation_down(const Lane *lane, int l) {
    return l == 1 ? lane->learner->image : lane->learner->hidden;
}

Prediction work_prediction(const Lane *lane, int l, int index) {
    const Activation activation = activation_down(lane, l);
    return (Prediction){activation, lane->work[index][l],
                        keeps_slope(activation) ? lane->work[index + 1][l] : NULL};
}

Gate slope_of(const Prediction *prediction) {
    return (Gate){prediction->activation == ACTIVATION_RELU ? prediction->value : NULL, prediction->slope};
}

void lane_create(Lane *lane, Learner *learner) {
    const Network *network = &learner->network;
    Backend *backend = network->backend;
    const int L = network->architecture.layers, capacity = backend_facts(backend)->capacity;
    *lane = (Lane){.learner = learner, .settings = learner->settings, .L = L};
    lane->image = lane_tensor(lane, 1, true);
    lane->label = lane_tensor(lane, L, false);
    int largest = 1;
    for (int l = 2; l <= L; l++) {
        lane->p[l] = lane_prediction(lane, l, l == L ? learner->output : learner->hidden, true);
        lane->connections[l - 1] = connection_create(network, l - 1, &lane->slice, &lane->operations);
        if (tensor_footprint(backend, shape_at(lane, l)) > tensor_footprint(backend, shape_at(lane, largest)))
            largest = l;
    }
    for (int i = 0; i < WORK_TENSORS; i++) {
        Tensor *storage = lane_tensor(lane, largest, false);
        for (int l = 1; l <= L; l++)
            lane->work[i][l] = tensor_view(backend, storage, shape_at(lane, l));
    }
    lane->host = allocate(capacity * tensor_footprint(backend, shape_at(lane, largest)), sizeof(float));
    lane->guesses = allocate(capacity, sizeof(int));
}

void lane_destroy(Lane *lane) {
    free(lane->host);
    free(lane->guesses);
    free(lane->state);
}

Weights *slot_at(const Lane *lane, int l, Slot slot) {
    return lane->learner->network.links[l][slot];
}

void map_values(Lane *lane, int l, const Tensor *in, Tensor *out, float (*function)(float, float),
                float parameter) {
    tensor_read(&lane->slice, in, lane->host);
    for (size_t i = 0; i < lane->slice.samples * shape_size(shape_at(lane, l)); i++)
        lane->host[i] = function(lane->host[i], parameter);
    tensor_write(&lane->slice, out, lane->host);
}

typedef void (*Direction)(const Connection *, Tensor *, Tensor *, bool rectify);

static void predict(Lane *lane, Direction direction, int l, Slot bias_slot, Tensor *from,
                    const Prediction *to) {
    const Weights *bias = slot_at(lane, l, bias_slot);
    const bool fused = !bias && (to->activation == ACTIVATION_RELU || to->activation == ACTIVATION_RELU_PASS);
    direction(&lane->connections[l], from, to->value, fused);
    if (bias)
        weights_shift(&lane->slice, bias, to->value, to->value);
    if (!fused)
        tensor_activate(&lane->slice, to->activation, to->value, to->slope);
}

void predict_up(Lane *lane, int l, Tensor *below, const Prediction *above) {
    predict(lane, connection_up, l, SLOT_BIAS, below, above);
}

void predict_down(Lane *lane, int l, Tensor *above, const Prediction *below) {
    predict(lane, connection_down, l, SLOT_DOWN_BIAS, above, below);
}

void learn_up(Lane *lane, int l, Tensor *below, Tensor *error, float gain) {
    connection_up_gradient(&lane->connections[l], below, error, -gain);
    if (slot_at(lane, l, SLOT_BIAS))
        weights_add_gradient(&lane->slice, slot_at(lane, l, SLOT_BIAS), ROUTE_UP, NULL, error, -gain);
}

void learn_down(Lane *lane, int l, Tensor *above, Tensor *error, float gain) {
    connection_down_gradient(&lane->connections[l], above, error, -gain);
    if (slot_at(lane, l, SLOT_DOWN_BIAS))
        weights_add_gradient(&lane->slice, slot_at(lane, l, SLOT_DOWN_BIAS), ROUTE_DOWN, NULL, error, -gain);
}

void forward(Lane *lane) {
    lane->y[1] = lane->image;
    for (int l = 1; l < lane->L; l++) {
        predict_up(lane, l, lane->y[l], &lane->p[l + 1]);
        lane->y[l + 1] = lane->p[l + 1].value;
    }
    guess(lane, lane->y[lane->L]);
}

static int first_largest(const float *values, int count) {
    int best = 0;
    for (int i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            return NO_GUESS;
        if (values[i] > values[best])
            best = i;
    }
    return best;
}

void guess(Lane *lane, const Tensor *outputs) {
    const int units = shape_at(lane, lane->L).channels;
    tensor_read(&lane->slice, outputs, lane->host);
    for (int n = 0; n < lane->slice.samples; n++)
        lane->guesses[n] = first_largest(lane->host + (size_t)n * units, units);
}

void backpropagate_from(Lane *lane) {
    Tensor **error = lane->work[0], **gated = lane->work[1];
    for (int l = lane->L - 1; l >= 1; l--) {
        MIX(lane, gated[l + 1], slope_of(&lane->p[l + 1]), {1, error[l + 1]});
        learn_up(lane, l, lane->y[l], gated[l + 1], 1);
        if (l > 1)
            connection_up_adjoint(&lane->connections[l], gated[l + 1], error[l]);
    }
}

void backpropagate(Lane *lane) {
    MIX(lane, lane->work[0][lane->L], UNGATED, {1, lane->label, lane->p[lane->L].value});
    backpropagate_from(lane);
}

Tensor *descend(Lane *lane, int l, Tensor *activity) {
    for (l--; l >= 1; l--) {
        const Prediction below = {.activation = activation_down(lane, l), .value = lane->work[l % 2][l]};
        predict_down(lane, l, activity, &below);
        activity = below.value;
    }
    return activity;
}
