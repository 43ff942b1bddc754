#include "learn/passes.h"

void predict_up(Lane *lane, int l, Tensor *below, const Prediction *above) {
    connection_up(lane->connections[l], below, above->value, finish_as(above));
}

void predict_down(Lane *lane, int l, Tensor *above, const Prediction *below) {
    Epilogue epilogue = finish_as(below);
    epilogue.bias = lane->down_biases[l];
    connection_down(lane->connections[l], above, below->value, epilogue);
}

Tensor *send_down(Lane *lane, int l, Tensor *error, Gate gate, Tensor *out) {
    connection_back(lane->connections[l], NULL, error, 0, out, finish_gated(gate));
    return out;
}

Tensor *send_up(Lane *lane, int l, Tensor *error, Gate gate, Tensor *out) {
    connection_down_adjoint(lane->connections[l], error, out, finish_gated(gate));
    return out;
}

void learn_and_send_down(Lane *lane, int l, Tensor *below, Tensor *error, double gain, Gate gate,
                         Tensor *out) {
    if ((float)gain != 0 || out)
        connection_back(lane->connections[l], below, error, (float)-gain, out, finish_gated(gate));
}

void learn_up(Lane *lane, int l, Tensor *below, Tensor *error, double gain) {
    learn_and_send_down(lane, l, below, error, gain, UNGATED, NULL);
}

void learn_down(Lane *lane, int l, Tensor *above, Tensor *error, double gain) {
    connection_down_gradient(lane->connections[l], above, error, (float)-gain);
    if (lane->down_biases[l])
        weights_add_gradient(&lane->slice, lane->down_biases[l], ROUTE_DOWN, NULL, error, (float)-gain);
}

void forward(Lane *lane) {
    lane->y[1] = lane->image;
    for (int l = 1; l < lane->L; l++) {
        predict_up(lane, l, lane->y[l], &lane->p[l + 1]);
        lane->y[l + 1] = lane->p[l + 1].value;
    }
    guess(lane, lane->y[lane->L]);
}

void guess(Lane *lane, const Tensor *outputs) {
    if (lane->guesses)
        tensor_largest(&lane->slice, outputs, lane->guesses);
}

void backpropagate_from(Lane *lane, Tensor *error) {
    for (int l = lane->L - 1; l >= 1; error = lane->relay[l--])
        learn_and_send_down(lane, l, lane->y[l], error, 1, slope_of(&lane->p[l]),
                            l > 1 ? lane->relay[l] : NULL);
}

void backpropagate(Lane *lane) {
    const Prediction *output = &lane->p[lane->L];
    MIX(lane, lane->relay[lane->L], slope_of(output), {1, lane->label, output->value});
    backpropagate_from(lane, lane->relay[lane->L]);
}

Tensor *descend(Lane *lane, int l, Tensor *activity) {
    for (l--; l >= 1; activity = lane->relay[l--])
        predict_down(lane, l, activity, &(Prediction){activation_at(lane->learner, l), lane->relay[l]});
    return activity;
}
