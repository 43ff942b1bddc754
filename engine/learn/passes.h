/* The words in which rules are written. Link l joins layer l, below, to layer l + 1, above. */
#pragma once

#include "learn/lane.h"

/* MIX(lane, out, gate, {2, a, b}, {1, c}) is out = (2 (a - b) + c) .* gate. */
#define MIX(lane, out, gate, ...) \
    tensor_mix(&(lane)->slice, out, gate, (Term[]){__VA_ARGS__}, sizeof((Term[]){__VA_ARGS__}) / sizeof(Term))

/* f(up(below) + bias), and f(down(above) + bias). */
void predict_up(Lane *lane, int l, Tensor *below, const Prediction *above);
void predict_down(Lane *lane, int l, Tensor *above, const Prediction *below);

/* The adjoints, which carry the error of a prediction to the layer that made it: down*(error) and
 * up*(error), times the gate. Each returns `out`. */
Tensor *send_down(Lane *lane, int l, Tensor *error, Gate gate, Tensor *out);
Tensor *send_up(Lane *lane, int l, Tensor *error, Gate gate, Tensor *out);

/* Adds the gradient that lowers a prediction's squared error: -gain * error * input^T, and the bias's.
 * `error` is the target minus the prediction, times f'. */
void learn_up(Lane *lane, int l, Tensor *below, Tensor *error, double gain);
void learn_down(Lane *lane, int l, Tensor *above, Tensor *error, double gain);

/* learn_up, and send_down unless `out` is NULL, in one crossing of the link. */
void learn_and_send_down(Lane *lane, int l, Tensor *below, Tensor *error, double gain, Gate gate,
                         Tensor *out);

/* One pass up from the image: fills p, points y at it, and guesses. */
void forward(Lane *lane);

/* Records each sample's largest output. */
void guess(Lane *lane, const Tensor *outputs);

/* After forward(): backpropagation's gradient for the output's loss. */
void backpropagate(Lane *lane);

/* The same from any error at layer L, times f'. */
void backpropagate_from(Lane *lane, Tensor *error);

/* Applies f(down(.)) from layer l until the image. The result is in lane->relay. */
Tensor *descend(Lane *lane, int l, Tensor *activity);
