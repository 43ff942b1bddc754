/* f(a) for some input a, and what is needed of f'(a). */
#pragma once

#include "backend/backend.h"

typedef struct {
    Activation activation;
    Tensor *value, *slope;
} Prediction;

static inline bool value_shows_slope(Activation activation) {
    return slope_source(activation) == SLOPE_IN_VALUE;
}

static inline bool keeps_slope(Activation activation) {
    return slope_source(activation) == SLOPE_KEPT;
}

static inline Prediction prediction_create(Backend *backend, Shape shape, Activation activation) {
    return (Prediction){activation, tensor_create(backend, shape),
                        keeps_slope(activation) ? tensor_create(backend, shape) : NULL};
}

/* Multiplies by f'. */
static inline Gate slope_of(const Prediction *prediction) {
    return (Gate){.positive = value_shows_slope(prediction->activation) ? prediction->value : NULL,
                  .times = prediction->slope,
                  .capped = prediction->activation == ACTIVATION_RELU6};
}

#define UNGATED ((Gate){0})

/* Makes a result into the prediction. */
static inline Epilogue finish_as(const Prediction *prediction) {
    return (Epilogue){.activation = prediction->activation, .slope = prediction->slope};
}

static inline Epilogue finish_gated(Gate gate) {
    return (Epilogue){.activation = ACTIVATION_LINEAR, .gate = gate};
}
