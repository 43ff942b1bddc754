#include "learn/oracle.h"

#include <stdlib.h>

Slot slot_of(const Parameter *parameter) {
    return (Slot)strcspn("wvbcp", parameter->sort);
}

double identity(double x) {
    return x;
}

double sigmoid(double x) {
    return 1 / (1 + exp(-x));
}

Oracle oracle_of(const Rig *rig) {
    const Network *network = &rig->learner.network;
    Oracle oracle = {.L = network->architecture.layers, .untied = network->wiring.untied, .up = 1};
    for (int l = 1; l <= oracle.L; l++)
        oracle.sizes[l] = network->architecture.shapes[l].channels;
    each_parameter (p, &rig->learner.network) {
        float *values = rig_values(rig, p);
        for (size_t i = 0; i < weights_count(&p->spec); i++)
            oracle.parameters[slot_of(p)][p->link][i] = values[i];
        free(values);
    }
    for (int n = 0; n < SAMPLES; n++) {
        for (int i = 0; i < oracle.sizes[1]; i++)
            oracle.x[n][1][i] = rig->images[n * oracle.sizes[1] + i];
        for (int i = 0; i < oracle.sizes[oracle.L]; i++)
            oracle.labels[n][i] = rig->labels[n * oracle.sizes[oracle.L] + i];
    }
    return oracle;
}

void oracle_up(const Oracle *o, int l, Function before, const double *in, Function after, double *out) {
    for (int j = 0; j < o->sizes[l + 1]; j++) {
        double sum = o->parameters[SLOT_BIAS][l][j];
        for (int i = 0; i < o->sizes[l]; i++)
            sum += o->parameters[SLOT_W][l][j * o->sizes[l] + i] * before(in[i]);
        out[j] = after(sum);
    }
}

void oracle_down(const Oracle *o, int l, Function before, const double *in, Function after, double *out) {
    for (int i = 0; i < o->sizes[l]; i++) {
        double sum = o->parameters[SLOT_DOWN_BIAS][l][i];
        for (int j = 0; j < o->sizes[l + 1]; j++)
            sum += o->parameters[o->untied ? SLOT_V : SLOT_W][l][j * o->sizes[l] + i] * before(in[j]);
        out[i] = after(sum);
    }
}

double half_squared_gap(const Oracle *oracle, int l, const double *a, const double *b) {
    double sum = 0;
    for (int i = 0; i < oracle->sizes[l]; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]) / 2;
    return sum;
}

double slope_by(Oracle *oracle, Energy energy, double *number) {
    const double start = *number, step = 1e-6;
    double rise = 0;
    for (int side = -1; side <= 1; side += 2) {
        *number = start + side * step;
        for (int n = 0; n < SAMPLES; n++)
            rise += side * energy(oracle, n);
    }
    *number = start;
    return rise / (2 * step);
}

void oracle_relax(Oracle *oracle, Energy energy, int lowest, int highest, double rate, double momentum,
                  Layer velocity[SAMPLES][DEPTH]) {
    Oracle before = *oracle;
    for (int n = 0; n < SAMPLES; n++)
        for (int l = lowest; l <= highest; l++)
            for (int i = 0; i < oracle->sizes[l]; i++) {
                velocity[n][l][i] =
                    momentum * velocity[n][l][i] + slope_by(&before, energy, &before.x[n][l][i]);
                oracle->x[n][l][i] -= rate * velocity[n][l][i];
            }
}

void assert_gradients(const Rig *rig, Route route, Oracle *oracle, Energy energy) {
    each_parameter (p, &rig->learner.network) {
        float *got = rig_gradient(rig, p, route), want[UNITS * UNITS] = {0};
        const Slot slot =
            slot_of(p) == SLOT_V && rig->learner.network.wiring.v_carries_errors ? SLOT_W : slot_of(p);
        for (size_t i = 0; p->spec.learns[route] && i < weights_count(&p->spec); i++)
            want[i] = (float)slope_by(oracle, energy, &oracle->parameters[slot][p->link][i]);
        assert_int_equal(dot(want, want, weights_count(&p->spec)) > 0, p->spec.learns[route]);
        assert_arrays_close(p->name, got, want, weights_count(&p->spec), 1e-3);
        free(got);
    }
}

void assert_weights(const Rig *rig, const Oracle *oracle) {
    each_parameter (p, &rig->learner.network) {
        float *got = rig_values(rig, p);
        for (size_t i = 0; i < weights_count(&p->spec); i++)
            assert_close(got[i], oracle->parameters[slot_of(p)][p->link][i], 2e-6);
        free(got);
    }
}

void assert_layer(const Rig *rig, const Tensor *tensor, const Oracle *oracle, int l) {
    float got[SAMPLES * UNITS];
    tensor_read(&rig->lane->slice, tensor, got);
    for (int n = 0; n < SAMPLES; n++)
        for (int i = 0; i < oracle->sizes[l]; i++)
            assert_close(got[n * oracle->sizes[l] + i], oracle->x[n][l][i], 1e-5);
}
