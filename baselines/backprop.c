/* Backpropagation, on cross-entropy or, with any other output, on half the squared error. */
#include "learn/rule.h"

static const Setting settings[] = {
    {"output", SETTING_CHOICE, "softmax",
     "The activation function of the last layer. With `softmax`, the loss is the cross-entropy.",
     .choices = "relu relu_pass linear softmax sigmoid"},
    {0},
};

static void step(Lane *lane) {
    forward(lane);
    backpropagate(lane);
}

const Rule backprop_rule = {
    .name = "backprop",
    .summary = "backpropagation",
    .settings = {settings},
    .step = step,
};
