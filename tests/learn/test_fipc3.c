/* FIPC3's two phases, against finite differences of each local term. */
#include "learn/oracle.h"

static int stage; /* the layer whose terms the energies below are about */
static Layer from_above[SAMPLES][DEPTH];

static double regression(const Oracle *o, int n) {
    Layer guess;
    oracle_up(o, stage - 1, identity, o->x[n][stage - 1], sigmoid, guess);
    return half_squared_gap(o, stage, stage == o->L ? o->labels[n] : o->x[n][stage], guess);
}

static double generation(const Oracle *o, int n) {
    Layer guess;
    oracle_down(o, stage - 1, identity, o->x[n][stage], sigmoid, guess);
    return half_squared_gap(o, stage - 1, o->x[n][stage - 1], guess);
}

static double activity_energy(const Oracle *o, int n) {
    return generation(o, n) + 0.4 * half_squared_gap(o, stage, o->x[n][stage], from_above[n][stage]) +
           0.7 * regression(o, n);
}

static double loss(const Oracle *o, int n) {
    Layer y[DEPTH];
    for (int l = 1; l < o->L; l++)
        oracle_up(o, l, identity, l == 1 ? o->x[n][1] : y[l], sigmoid, y[l + 1]);
    return half_squared_gap(o, o->L, o->labels[n], y[o->L]);
}

/* One step of link l's matrix and bias in one direction, with the gradient taken at `before`. */
static void descend_link(Oracle *o, Oracle *before, Oracle *momenta, Energy energy, int l, Route route,
                         double rate) {
    const Slot slots[] = {route == ROUTE_UP ? SLOT_W : SLOT_V,
                          route == ROUTE_UP ? SLOT_BIAS : SLOT_DOWN_BIAS};
    for (int s = 0; s < 2; s++)
        for (int i = 0; i < UNITS * UNITS; i++) {
            double *moment = &momenta->parameters[slots[s]][l][i];
            *moment = -0.5 * *moment -
                      rate / SAMPLES * slope_by(before, energy, &before->parameters[slots[s]][l][i]);
            o->parameters[slots[s]][l][i] += *moment;
        }
}

static void pretrain_once(Oracle *o, Oracle *momenta) {
    for (stage = 2; stage <= o->L; stage++) {
        const bool classifier = stage == o->L;
        for (int n = 0; classifier && n < SAMPLES; n++)
            oracle_up(o, stage - 1, identity, o->x[n][stage - 1], sigmoid, o->x[n][stage]);
        Oracle before = *o;
        if (!classifier)
            oracle_relax(o, activity_energy, stage, stage, 0.1, 0, (Layer[SAMPLES][DEPTH]){0});
        descend_link(o, &before, momenta, regression, stage - 1, ROUTE_UP, classifier ? 0.001 : 0.7 * 0.5);
        descend_link(o, &before, momenta, generation, stage - 1, ROUTE_DOWN, classifier ? 0.001 : 0.3);
        for (int n = 0; n < SAMPLES; n++) {
            if (classifier)
                oracle_up(o, stage - 1, identity, o->x[n][stage - 1], sigmoid, o->x[n][stage]);
            oracle_down(o, stage - 1, identity, o->x[n][stage], sigmoid, from_above[n][stage - 1]);
        }
    }
}

/* The classifier's rate is small: its step down mixes outputs from before and after its step up, and is a
 * gradient only to first order. */
static void pretraining(void **state) {
    (void)state;
    Rig *rig =
        rig_create(settings_from("rule=fipc3; " ORACLE_LAYERS
                                 "; bias=true; pretrain_share=1; pretrain_batch=3; iterations=3;"
                                 "beta=0.7; lr_regression=0.5; lr_generation=0.3; lr_classifier=0.001"),
                   ORACLE_IMAGE);
    Oracle o = oracle_of(rig), momenta = {0};
    for (int t = 0; t < 3; t++)
        pretrain_once(&o, &momenta);
    rig_step(rig);
    assert_weights(rig, &o);
    rig_destroy(rig);
}

static void fine_tuning(void **state) {
    (void)state;
    Rig *rig = rig_create(settings_from("rule=fipc3; " ORACLE_LAYERS "; bias=true; pretrain_share=0; lr_w=2"),
                          ORACLE_IMAGE);
    Oracle o = oracle_of(rig), before = o, momenta = {0};
    for (int l = 1; l < o.L; l++)
        descend_link(&o, &before, &momenta, loss, l, ROUTE_UP, l == o.L - 1 ? 1 : 2);
    rig_step(rig);
    assert_weights(rig, &o);
    rig_destroy(rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(pretraining), cmocka_unit_test(fine_tuning)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
