/* Each rule that descends an energy or a loss, against finite differences of it. */
#include "base/memory.h"
#include "learn/oracle.h"

static double gelu(double x) {
    return x * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))) / 2;
}

/* The form of the network under test. */
static Function hidden, output;
static bool before_weights; /* f acts on a layer's input, not on its prediction */
static bool cross_entropy;

static void set_form(Function hidden_f, Function output_f, bool f_first, bool softmax) {
    hidden = hidden_f;
    output = output_f;
    before_weights = f_first;
    cross_entropy = softmax;
}

static void predict_above(const Oracle *o, int l, const double *below, double *out) {
    if (before_weights)
        oracle_up(o, l, l == 1 ? identity : hidden, below, identity, out);
    else
        oracle_up(o, l, identity, below, l + 1 < o->L ? hidden : output, out);
}

static void predict_below(const Oracle *o, int l, const double *above, double *out) {
    if (before_weights)
        oracle_down(o, l, l + 1 == o->L ? identity : hidden, above, identity, out);
    else
        oracle_down(o, l, identity, above, hidden, out);
}

static double output_loss(const Oracle *o, const double *target, const double *outputs) {
    double total = 0, chosen = 0;
    for (int i = 0; i < o->sizes[o->L]; i++) {
        total += exp(outputs[i]);
        chosen += target[i] * outputs[i];
    }
    return cross_entropy ? log(total) - chosen : half_squared_gap(o, o->L, target, outputs);
}

static double energy(const Oracle *o, int n) {
    double sum = 0;
    for (int l = 1; l < o->L; l++) {
        Layer guess;
        predict_above(o, l, o->x[n][l], guess);
        sum += o->up * (l + 1 == o->L ? output_loss(o, o->x[n][l + 1], guess)
                                      : half_squared_gap(o, l + 1, o->x[n][l + 1], guess));
        predict_below(o, l, o->x[n][l + 1], guess);
        sum += o->down * half_squared_gap(o, l, o->x[n][l], guess);
    }
    return sum;
}

static Oracle after_forward(const Rig *rig, bool clamped) {
    Oracle o = oracle_of(rig);
    for (int n = 0; n < SAMPLES; n++) {
        for (int l = 1; l < o.L; l++)
            predict_above(&o, l, o.x[n][l], o.x[n][l + 1]);
        if (clamped)
            memcpy(o.x[n][o.L], o.labels[n], sizeof(Layer));
    }
    return o;
}

static void relax_for(Oracle *o, int iterations, int lowest, int highest, double up, double down,
                      double momentum) {
    Layer velocity[SAMPLES][DEPTH] = {0};
    o->up = up;
    o->down = down;
    for (int t = 0; t < iterations; t++)
        oracle_relax(o, energy, lowest, highest, 0.1, momentum, velocity);
}

static void assert_both_gradients(const Rig *rig, Oracle *o, double up, double down) {
    o->up = up;
    o->down = 0;
    assert_gradients(rig, ROUTE_UP, o, energy);
    o->up = 0;
    o->down = down;
    assert_gradients(rig, ROUTE_DOWN, o, energy);
}

static void live_dbpc(void **state) {
    (void)state;
    set_form(tanh, identity, false, false);
    for (int variant = 0; variant < 4; variant++) {
        const double lambda_b = variant < 2 ? 0.4 : 0;
        Rig *rig = rig_create(
            settings_from(
                "rule=dbpc; " ORACLE_LAYERS "; activation=tanh; output=linear; bias=true;"
                "predictions=live; iterations=4; lambda_f=0.8; lambda_b=%g; feedback=%s; readout=settle",
                lambda_b, variant % 2 ? "untied" : "transpose"),
            ORACLE_IMAGE);
        Oracle o = after_forward(rig, true);
        rig_step(rig);
        relax_for(&o, 4, 2, o.L - 1, 0.8, lambda_b, 0);
        assert_both_gradients(rig, &o, 1, 1);

        o = after_forward(rig, false);
        learner_readout(rig->lane);
        relax_for(&o, 4, 2, o.L, 0.8, lambda_b, 0);
        for (int l = 2; l <= o.L; l++)
            assert_layer(rig, rig->lane->y[l], &o, l);
        rig_destroy(rig);
    }
}

/* The free phase's activities, beside the clamped ones in the oracle. */
static Layer free_phase[SAMPLES][DEPTH];

static double contrast(const Oracle *o, int n) {
    Oracle unlabelled = *o;
    memcpy(unlabelled.x, free_phase, sizeof free_phase);
    return energy(o, n) - energy(&unlabelled, n);
}

static void follow_predictions(Oracle *o, int first_sample) {
    for (int n = first_sample; n < SAMPLES; n++)
        predict_above(o, o->L - 1, o->x[n][o->L - 1], o->x[n][o->L]);
}

/* The samples from `first_unlabelled` on have no error at the output. */
static Oracle relaxed_without_labels(const Rig *rig, int first_unlabelled) {
    Oracle o = after_forward(rig, true);
    for (int t = 0; t < 4; t++) {
        follow_predictions(&o, first_unlabelled);
        relax_for(&o, 1, 2, o.L - 1, 0.8, 0.4, 0);
    }
    follow_predictions(&o, first_unlabelled);
    return o;
}

#define LIVE_DBPC                                                              \
    "rule=dbpc; " ORACLE_LAYERS "; activation=tanh; output=linear; bias=true;" \
    "predictions=live; iterations=4; lambda_f=0.8; lambda_b=0.4; readout=settle"

static void contrastive_dbpc(void **state) {
    (void)state;
    set_form(tanh, identity, false, false);
    Rig *rig = rig_create(settings_from(LIVE_DBPC "; contrastive=true"), ORACLE_IMAGE);
    const Oracle unlabelled = relaxed_without_labels(rig, 0);
    Oracle clamped = relaxed_without_labels(rig, SAMPLES);
    memcpy(free_phase, unlabelled.x, sizeof free_phase);
    rig_step(rig);
    clamped.up = 1;
    clamped.down = 0;
    assert_gradients(rig, ROUTE_UP, &clamped, contrast);
    clamped.up = 0;
    clamped.down = 1;
    assert_gradients(rig, ROUTE_DOWN, &clamped, energy);

    learner_readout(rig->lane);
    for (int l = 2; l <= clamped.L; l++)
        assert_layer(rig, rig->lane->y[l], &unlabelled, l);
    rig_destroy(rig);
}

static void dbpc_with_an_unlabelled_image(void **state) {
    (void)state;
    set_form(tanh, identity, false, false);
    Rig *rig = rig_create(settings_from(LIVE_DBPC "; labels_per_class=1"), ORACLE_IMAGE);
    Oracle o = relaxed_without_labels(rig, SAMPLES - 1);
    memset(rig->labels + (SAMPLES - 1) * o.sizes[o.L], 0, o.sizes[o.L] * sizeof(float));
    tensor_write(&rig->lane->slice, rig->lane->label, rig->labels);
    rig_step(rig);
    assert_both_gradients(rig, &o, 1, 1);
    rig_destroy(rig);
}

/* The energy at the end of the inference, as a share of that at its start. */
static double energy_left(const char *more) {
    Rig *rig = rig_create(
        settings_from("rule=dbpc; layers=fc5 fc4 fc3; init=normal; activation=linear; output=linear;"
                      "predictions=live; iterations=12; lambda_b=0.4; %s",
                      more),
        ORACLE_IMAGE);
    Oracle o = after_forward(rig, true);
    o.up = 1;
    o.down = 0.4;
    const double start = energy(&o, 0);
    rig->learner.rule->infer(rig->lane, NULL);
    for (int l = 2; l < o.L; l++) {
        float settled[SAMPLES * UNITS];
        tensor_read(&rig->lane->slice, rig->lane->y[l], settled);
        for (int i = 0; i < o.sizes[l]; i++)
            o.x[0][l][i] = settled[i];
    }
    rig_destroy(rig);
    return energy(&o, 0) / start;
}

static void stable_rates_follow_the_weights(void **state) {
    (void)state;
    set_form(identity, identity, false, false);
    assert_true(energy_left("init_std=3") > 100);
    assert_true(energy_left("init_std=3; stabilise=true") < 0.1);
    assert_true(energy_left("init_std=30; stabilise=true") < 0.1);
    assert_true(energy_left("init_std=0.3; stabilise=true") == energy_left("init_std=0.3"));
}

static void pc(void **state) {
    (void)state;
    for (int softmax = 0; softmax < 2; softmax++) {
        set_form(gelu, identity, false, softmax);
        Rig *rig =
            rig_create(settings_from("rule=pc; " ORACLE_LAYERS
                                     "; activation=gelu; output=%s; bias=true; iterations=5; momentum_y=0.6",
                                     softmax ? "softmax" : "linear"),
                       ORACLE_IMAGE);
        Oracle o = after_forward(rig, true);
        rig_step(rig);
        relax_for(&o, 5, 2, o.L - 1, 1, 0, 0.6);
        assert_both_gradients(rig, &o, 1, 0);
        rig_destroy(rig);
    }
}

static void ipc(void **state) {
    (void)state;
    set_form(tanh, identity, false, false);
    Rig *rig = rig_create(settings_from("rule=ipc; " ORACLE_LAYERS
                                        "; activation=tanh; output=linear; bias=true; iterations=4;"
                                        "momentum_y=0.3; optimizer=sgd; lr_w=0.3"),
                          ORACLE_IMAGE);
    Oracle o = after_forward(rig, true);
    Layer velocity[SAMPLES][DEPTH] = {0};
    for (int t = 0; t < 4; t++) {
        Oracle before = o;
        oracle_relax(&o, energy, 2, o.L - 1, 0.1, 0.3, velocity);
        each_parameter (p, &rig->learner.network)
            for (size_t i = 0; i < weights_count(&p->spec); i++)
                o.parameters[slot_of(p)][p->link][i] -=
                    0.3 / SAMPLES * slope_by(&before, energy, &before.parameters[slot_of(p)][p->link][i]);
    }
    rig_step(rig);
    assert_weights(rig, &o);
    rig_destroy(rig);
}

static void pc2(void **state) {
    (void)state;
    set_form(sigmoid, identity, true, false);
    Rig *rig =
        rig_create(settings_from("rule=pc2; " ORACLE_LAYERS
                                 "; activation=sigmoid; bias=true; iterations=6; lr_y=0.1; variance=2"),
                   ORACLE_IMAGE);
    Oracle o = after_forward(rig, true);
    for (int n = 0; n < SAMPLES; n++)
        for (int i = 0; i < o.sizes[o.L]; i++)
            o.x[n][o.L][i] = o.labels[n][i] > 0 ? 0.97 : 0.03;
    rig_step(rig);
    relax_for(&o, 6, 2, o.L - 1, 0.5, 0, 0);
    assert_both_gradients(rig, &o, 1, 0);
    rig_destroy(rig);
}

static void bpc(void **state) {
    (void)state;
    set_form(tanh, identity, true, false);
    Rig *rig = rig_create(settings_from("rule=bpc; " ORACLE_LAYERS
                                        "; activation=tanh; bias=true; iterations=4; test_iterations=3;"
                                        "lr_y=0.1; alpha_up=0.9; alpha_down=0.3"),
                          ORACLE_IMAGE);
    Oracle o = after_forward(rig, true);
    rig_step(rig);
    relax_for(&o, 4, 2, o.L - 1, 0.9, 0.3, 0);
    assert_both_gradients(rig, &o, 0.9, 0.3);

    for (int n = 0; n < SAMPLES; n++)
        for (int l = o.L - 1; l >= 1; l--)
            predict_below(&o, l, o.x[n][l + 1], o.x[n][l]);
    relax_for(&o, 3, 1, o.L - 1, 0.9, 0.3, 0);
    assert_layer(rig, rig->learner.rule->generate(rig->lane), &o, 1);
    rig_destroy(rig);
}

static double classifier_loss(const Oracle *o, int n) {
    Layer y[DEPTH];
    for (int l = 1; l < o->L; l++)
        predict_above(o, l, l == 1 ? o->x[n][1] : y[l], y[l + 1]);
    return output_loss(o, o->labels[n], y[o->L]);
}

static void backprop(void **state) {
    (void)state;
    for (int softmax = 0; softmax < 2; softmax++) {
        set_form(gelu, softmax ? identity : sigmoid, false, softmax);
        Rig *rig = rig_create(settings_from("rule=backprop; " ORACLE_LAYERS
                                            "; activation=gelu; bias=true; output=%s",
                                            softmax ? "softmax" : "sigmoid"),
                              ORACLE_IMAGE);
        Oracle o = oracle_of(rig);
        rig_step(rig);
        assert_gradients(rig, ROUTE_UP, &o, classifier_loss);
        rig_destroy(rig);
    }
}

static double autoencoder_loss(const Oracle *o, int n) {
    Layer y[DEPTH] = {0};
    double loss = 0;
    for (int l = 1; l < o->L; l++)
        predict_above(o, l, l == 1 ? o->x[n][1] : y[l], y[l + 1]);
    for (int i = 0; i < o->sizes[o->L]; i++)
        loss += 0.02 * o->sizes[1] * fabs(y[o->L][i]);
    for (int l = o->L - 1; l >= 1; l--)
        oracle_down(o, l, identity, y[l + 1], l == 1 ? sigmoid : hidden, y[l]);
    for (int i = 0; i < o->sizes[1]; i++)
        loss -= o->x[n][1][i] * log(y[1][i]) + (1 - o->x[n][1][i]) * log(1 - y[1][i]);
    return loss;
}

static void generative(void **state) {
    (void)state;
    set_form(tanh, identity, false, false);
    Rig *rig = rig_create(settings_from("rule=generative; " ORACLE_LAYERS "; activation=tanh; l1=0.02"),
                          ORACLE_IMAGE);
    Oracle o = oracle_of(rig);
    rig_step(rig);
    assert_gradients(rig, ROUTE_UP, &o, autoencoder_loss);
    assert_gradients(rig, ROUTE_DOWN, &o, autoencoder_loss);
    rig_destroy(rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(live_dbpc),
        cmocka_unit_test(pc),
        cmocka_unit_test(ipc),
        cmocka_unit_test(pc2),
        cmocka_unit_test(bpc),
        cmocka_unit_test(backprop),
        cmocka_unit_test(generative),
        cmocka_unit_test(contrastive_dbpc),
        cmocka_unit_test(dbpc_with_an_unlabelled_image),
        cmocka_unit_test(stable_rates_follow_the_weights),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
