#include "net/network.h"

#include "base/memory.h"
#include "base/random.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define INIT_NAMES "balanced he normal xavier uniform"
typedef enum { INIT_BALANCED, INIT_HE, INIT_NORMAL, INIT_XAVIER, INIT_UNIFORM } Init;

const Setting network_settings[] = {
    {"layers", SETTING_TEXT, "fc1000 fc400 fc100 fc10",
     .help = "fcN, convN, convNkK, poolN and avg, in order"},
    {"activation", SETTING_CHOICE, "relu", "f of the hidden layers",
     .choices = "relu leaky gelu tanh sigmoid hardtanh linear"},
    {"output", SETTING_CHOICE, "relu_pass",
     "f of the last layer; relu_pass has no mask, softmax is cross-entropy",
     .choices = "relu relu_pass linear softmax sigmoid"},
    {"bias", SETTING_FLAG, "false", .help = "give each prediction a bias, starting at 0"},
    {"init", SETTING_CHOICE, "balanced", "how starting weights are drawn", .choices = INIT_NAMES},
    {"init_std", SETTING_REAL, "0.05", "the deviation for init = normal", .high = 100},
    {"init_gain", SETTING_REAL, "1", "multiplies the drawn weights", .high = 100},
    {"init_from", SETTING_TEXT, "", "a safetensors file of starting weights", .role = ROLE_CONTENT},
    {0},
};

static WeightsSpec spec_of(const Network *network, int l, Slot slot) {
    const LinkPlan *link = &network->architecture.links[l];
    const Wiring *wiring = &network->wiring;
    WeightsSpec spec = {link->kind,
                        link->inner_below,
                        link->inner_above,
                        link->kernel,
                        .reshaped = wiring->reshaped,
                        .moments = wiring->shared_moments};
    if (slot == SLOT_LATERAL) {
        spec.below = spec.above;
    } else if (slot != SLOT_W && slot != SLOT_V) {
        spec.kind = WEIGHTS_CHANNELS;
        spec.above = network->architecture.shapes[slot == SLOT_DOWN_BIAS ? l : l + 1];
    }
    for (int route = 0; route < DIRECTIONS; route++) {
        spec.learns[route] = wiring->learns[slot][route];
        spec.moments += spec.learns[route] * wiring->moments_per_route;
    }
    return spec;
}

long long network_list(Network *network) {
    static const char letters[SLOT_COUNT] = {'w', 'v', 'b', 'c', 'g', 'a', 'p'};
    long long numbers = 0;
    network->parameter_count = 0;
    for (Slot slot = 0; slot < SLOT_COUNT; slot++)
        for (int l = 1; l < network->architecture.layers; l++)
            if (network->wiring.present[l][slot]) {
                Parameter *parameter = &network->parameters[network->parameter_count++];
                *parameter = (Parameter){.link = l, .slot = slot, .spec = spec_of(network, l, slot)};
                snprintf(parameter->name, sizeof parameter->name, "%c%d", letters[slot], l);
                numbers += (long long)weights_count(&parameter->spec);
            }
    return numbers;
}

static double deviation(const json_t *settings, Init init, const WeightsSpec *spec, bool last) {
    const double fan_in = (double)weights_count(spec) / spec->above.channels;
    const double fan_out =
        spec->above.channels * (spec->kind == WEIGHTS_DENSE ? 1 : spec->kernel * spec->kernel);
    switch (init) {
    case INIT_BALANCED:
        return last ? 0.1 / sqrt(fan_in) : sqrt(1 / fmax(fan_in, fan_out));
    case INIT_HE:
        return sqrt(2 / fan_in);
    case INIT_XAVIER:
        return sqrt(2 / (fan_in + fan_out));
    case INIT_UNIFORM:
        return sqrt(1 / (3 * fan_in));
    default:
        return setting_real(settings, "init_std");
    }
}

static void draw(const Network *network, const Parameter *parameter, const json_t *settings, float *values) {
    const size_t count = weights_count(&parameter->spec);
    if (parameter->spec.kind == WEIGHTS_CHANNELS) {
        for (size_t i = 0; i < count; i++)
            values[i] = parameter->slot == SLOT_GAIN ? 1 : parameter->slot == SLOT_BLEND ? 0.5F : 0;
        return;
    }
    const Init init = setting_choice(settings, "init", INIT_NAMES);
    const bool last = parameter->link == network->architecture.layers - 1;
    const double scale =
        setting_real(settings, "init_gain") * deviation(settings, init, &parameter->spec, last);
    const Slot stream = parameter->slot == SLOT_V && network->wiring.v_starts_as_w ? SLOT_W : parameter->slot;
    Random random = random_stream(setting_integer(settings, "seed"), RANDOM_WEIGHTS, stream, parameter->link);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(scale * (init == INIT_UNIFORM ? random_uniform(&random, -sqrt(3), sqrt(3))
                                                          : random_normal(&random)));
    for (size_t i = 0; parameter->slot == SLOT_LATERAL && i < count; i++)
        values[i] = fabsf(values[i]);
}

bool network_create(Network *network, Backend *backend, const json_t *settings, Error *error) {
    const char *start = setting_text(settings, "init_from");
    network->backend = backend;
    for (int i = 0; i < network->parameter_count; i++) {
        Parameter *parameter = &network->parameters[i];
        parameter->weights = weights_create(backend, &parameter->spec);
        network->links[parameter->link][parameter->slot] = parameter->weights;
        if (start[0])
            continue;
        float *values = allocate(weights_count(&parameter->spec), sizeof(float));
        draw(network, parameter, settings, values);
        weights_write(backend, parameter->weights, 0, values);
        free(values);
    }
    return !start[0] || network_load(network, start, error);
}
