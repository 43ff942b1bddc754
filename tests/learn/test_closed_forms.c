/* Rules against the closed forms of their iterations, and against each other where they must agree. */
#include "base/memory.h"
#include "learn/oracle.h"
#include "learn/relax.h"

#include <stdlib.h>

static const Shape IMAGE = {2, 5, 6};
#define DENSE "layers=fc20 fc17 fc12 fc4; init=he"
#define CONVOLUTIONAL "layers=conv5 conv9 pool2 conv4 fc4; init=he"

/* After a step of both, parameter i's gradient in `got` is `factor` times that in `want`. */
static void assert_scaled(const Rig *got, const Rig *want, int i, Route route, double factor) {
    const Parameter *p = &want->learner.network.parameters[i];
    const Parameter *namesake = got->learner.network.parameters;
    while (strcmp(namesake->name, p->name) != 0)
        namesake++;
    float *theirs = rig_gradient(want, p, route), *ours = rig_gradient(got, namesake, route);
    for (size_t k = 0; k < weights_count(&p->spec); k++)
        theirs[k] *= (float)factor;
    assert_arrays_close(p->name, ours, theirs, weights_count(&p->spec), 1e-4);
    free(theirs);
    free(ours);
}

/* Link l's gradients in `got` are factors[l] times those in `want`; or the same, without factors. */
static void assert_proportional(Rig *got, Rig *want, int routes, const double *factors) {
    rig_step(got);
    rig_step(want);
    for (int i = 0; i < want->learner.network.parameter_count; i++)
        for (Route route = 0; (int)route < routes; route++)
            assert_scaled(got, want, i, route,
                          factors ? factors[want->learner.network.parameters[i].link] : 1);
    rig_destroy(got);
    rig_destroy(want);
}

static void the_sweep_equals_the_loop(void **state) {
    (void)state;
    const char *networks[] = {DENSE, CONVOLUTIONAL,
                              "layers=conv5 res(conv5) cat(dw | conv2k1) mean2 fc4; init=he"};
    const char *variants[] = {
        "iterations=20; lr_y=0.001",
        "iterations=5; lr_y=1.3; feedback=reshape; output=softmax",
        "iterations=2; lr_y=0.5; feedback=untied; output=relu",
        "iterations=0",
        "iterations=6; lr_y={0.2, 0.5, 0.3, 0}; lambda_f={1.5, 0.5, 2, 0.7}; beta_r={1, 0, 1, 0}",
        "iterations=7; lambda_f=0.6; activation=gelu; bias=true",
    };
    for (size_t n = 0; n < COUNT_OF(networks); n++)
        for (size_t v = 0; v < COUNT_OF(variants); v++)
            assert_proportional(
                rig_create(settings_from("rule=dbpc; %s; %s", networks[n], variants[v]), IMAGE),
                rig_create(settings_from("rule=dbpc; %s; %s; sweep=false", networks[n], variants[v]), IMAGE),
                DIRECTIONS, NULL);
}

static void sparse_reconstruction_keeps_the_mean_gradient(void **state) {
    (void)state;
    const char *variants[] = {DENSE, CONVOLUTIONAL, CONVOLUTIONAL "; predictions=live; lambda_b=0.1"};
    for (size_t v = 0; v < COUNT_OF(variants); v++) {
        Rig *always = rig_create(settings_from("rule=dbpc; %s", variants[v]), IMAGE);
        Rig *sparse = rig_create(settings_from("rule=dbpc; %s; reconstruct_every=3", variants[v]), IMAGE);
        for (int batch = 0; batch < 5; batch++) {
            /* Two batches to an epoch, so that the count must carry over. */
            sparse->learner.clock = (Clock){.epoch = 1 + batch / 2, .batch = 1 + batch % 2, 3, 2};
            const double factors[DIRECTIONS] = {1, batch % 3 == 0 ? 3 : 0};
            rig_step(always);
            rig_step(sparse);
            for (int i = 0; i < always->learner.network.parameter_count; i++)
                for (Route route = 0; (int)route < DIRECTIONS; route++)
                    assert_scaled(sparse, always, i, route, factors[route]);
        }
        rig_destroy(always);
        rig_destroy(sparse);
    }
}

static double binomial_tail(int trials, double chance, int least) {
    double tail = 0;
    for (int k = least; k <= trials; k++)
        tail += exp(lgamma(trials + 1) - lgamma(k + 1) - lgamma(trials - k + 1)) * pow(chance, k) *
                pow(1 - chance, trials - k);
    return tail;
}

static void frozen_loops_scale_backpropagation(void **state) {
    (void)state;
    const char *rules_and_networks[][2] = {
        {"rule=dbpc", DENSE},
        {"rule=dbpc", CONVOLUTIONAL},
        {"rule=pc1; feedback=transpose", DENSE},
        {"rule=pc1; feedback=copied", DENSE},
    };
    double gains[5];
    for (int l = 1; l <= 4; l++)
        gains[l] = binomial_tail(20, 0.001, 4 - l);
    assert_close(gains[1], 1.1e-6, 5e-8); /* far below what y - p could hold */
    for (size_t i = 0; i < COUNT_OF(rules_and_networks); i++)
        assert_proportional(
            rig_create(settings_from("%s; %s; output=linear; iterations=20; lr_y=0.001; sweep=false",
                                     rules_and_networks[i][0], rules_and_networks[i][1]),
                       IMAGE),
            rig_create(settings_from("rule=backprop; %s; output=linear", rules_and_networks[i][1]), IMAGE), 1,
            gains);
}

static void pc1s_sweep_equals_its_loop(void **state) {
    (void)state;
    const char *variants[] = {"feedback=learned", "feedback=random", "backward_slope=false"};
    for (size_t v = 0; v < COUNT_OF(variants); v++)
        assert_proportional(
            rig_create(settings_from("rule=pc1; " DENSE "; iterations=60; %s", variants[v]), IMAGE),
            rig_create(settings_from("rule=pc1; " DENSE "; iterations=60; %s; sweep=false", variants[v]),
                       IMAGE),
            1, NULL);
}

/* With no iterations, e = y - P y, and P's gradient is half of e y^T. */
static void pc1s_error_connections(void **state) {
    (void)state;
    Rig *rig = rig_create(
        settings_from("rule=pc1; " ORACLE_LAYERS "; activation=tanh; error_connections=true; iterations=0"),
        ORACLE_IMAGE);
    Oracle o = oracle_of(rig);
    const int units = o.sizes[2];
    float want[UNITS * UNITS] = {0};
    for (int n = 0; n < SAMPLES; n++) {
        double *y = o.x[n][2];
        oracle_up(&o, 1, identity, o.x[n][1], tanh, y);
        for (int j = 0; j < units; j++) {
            double error = y[j];
            for (int i = 0; i < units; i++)
                error -= fabs(o.parameters[SLOT_LATERAL][1][j * units + i]) * y[i];
            for (int i = 0; i < units; i++)
                want[j * units + i] += (float)(error * y[i] / 2);
        }
    }
    rig_step(rig);
    float got[UNITS * UNITS];
    weights_take_gradient(rig->lane->slice.backend, lane_weights(rig->lane, "p")[1], ROUTE_UP, SAMPLES, got);
    assert_arrays_close("p1", got, want, (size_t)units * units, 1e-5);
    rig_destroy(rig);
}

/* One linear link. Generation ends where W^T (label - W x) = decay x: the ridge solution. */
static void pc2_with_decay_generates_the_ridge_solution(void **state) {
    (void)state;
    Rig *rig = rig_create(
        settings_from(
            "rule=pc2_decay; layers=fc3; init=normal; init_std=0.6; activation=linear; feedback=copied;"
            "generate_iterations=4000; generate_decay=0.1"),
        ORACLE_IMAGE);
    const Oracle o = oracle_of(rig);
    float images[SAMPLES][UNITS];
    tensor_read(&rig->lane->slice, rig->learner.rule->generate(rig->lane), images[0]);
    for (int n = 0; n < SAMPLES; n++) {
        Layer x, error, pull;
        for (int i = 0; i < UNITS; i++)
            x[i] = images[n][i];
        oracle_up(&o, 1, identity, x, identity, error);
        for (int j = 0; j < o.sizes[2]; j++)
            error[j] = o.labels[n][j] - error[j];
        oracle_down(&o, 1, identity, error, identity, pull);
        for (int i = 0; i < UNITS; i++)
            assert_close(pull[i], 0.1 * x[i], 1e-4);
        assert_true(dot(images[n], images[n], UNITS) > 0.1);
    }
    rig_destroy(rig);
}

static double settled_energy(const Oracle *o, int n) {
    double sum = 0;
    for (int l = 1; l < o->L; l++) {
        Layer guess;
        oracle_up(o, l, tanh, o->x[n][l], identity, guess);
        sum += half_squared_gap(o, l + 1, l + 1 == o->L ? o->labels[n] : o->x[n][l + 1], guess);
    }
    return sum;
}

/* Once its neurons have settled, one step of the weights descends the energy, plus the decay. */
static void pc2_with_decay_learns_from_the_energys_minimum(void **state) {
    (void)state;
    Rig *rig = rig_create(settings_from("rule=pc2_decay; " ORACLE_LAYERS
                                        "; activation=tanh; feedback=transpose; iterations=8000; lr_y=0.05;"
                                        "settling=0.99985; optimizer=sgd; lr_w=0.1; l2=0.05"),
                          ORACLE_IMAGE);
    Oracle o = oracle_of(rig);
    for (int t = 0; t < 1500; t++)
        oracle_relax(&o, settled_energy, 2, o.L - 1, 0.2, 0, (Layer[SAMPLES][DEPTH]){0});
    Oracle before = o;
    each_parameter (p, &rig->learner.network)
        for (size_t i = 0; i < weights_count(&p->spec); i++) {
            double *weight = &before.parameters[slot_of(p)][p->link][i];
            o.parameters[slot_of(p)][p->link][i] -=
                0.1 * (slope_by(&before, settled_energy, weight) / SAMPLES + 0.05 * *weight);
        }
    rig_step(rig);
    assert_weights(rig, &o);
    rig_destroy(rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sweep_equals_the_loop),
        cmocka_unit_test(sparse_reconstruction_keeps_the_mean_gradient),
        cmocka_unit_test(frozen_loops_scale_backpropagation),
        cmocka_unit_test(pc1s_sweep_equals_its_loop),
        cmocka_unit_test(pc1s_error_connections),
        cmocka_unit_test(pc2_with_decay_generates_the_ridge_solution),
        cmocka_unit_test(pc2_with_decay_learns_from_the_energys_minimum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
