/* Schedules, rates by link and by epoch, and each optimizer setting against its formula. */
#include "learn/optimizer.h"
#include "learn/rig.h"

#include <stdlib.h>

static double rate_at(const char *words, int epoch, int batch) {
    Rig *rig = rig_create(settings_from("rule=backprop; layers=fc2; optimizer=sgd; lr_w=2; %s", words),
                          (Shape){1, 1, 2});
    rig->learner.clock = (Clock){epoch, batch, 4, 10, 1};
    const double rate = optimizer_update(&rig->learner, rig->learner.network.parameters, 1).rate[0];
    rig_destroy(rig);
    return rate;
}

static void schedules_follow_the_clock(void **state) {
    (void)state;
    assert_close(rate_at("schedule=constant", 4, 10), 2, 0);
    assert_close(rate_at("warmup=20", 1, 5), 0.5, 0);
    assert_close(rate_at("warmup=20", 2, 10), 2, 0);
    assert_close(rate_at("schedule=cosine", 1, 1), 2, 0);
    assert_close(rate_at("schedule=cosine", 3, 1), 1, 1e-7);
    assert_close(rate_at("schedule=cosine; lr_final=0.1", 3, 1), 1.1, 1e-7);
    assert_close(rate_at("schedule=steps", 2, 10), 2, 0);
    assert_close(rate_at("schedule=steps", 3, 1), 0.2, 1e-7);
    assert_close(rate_at("schedule=steps", 4, 1), 0.02, 1e-7);
}

static void points_give_the_schedule_of_pcx(void **state) {
    (void)state;
    for (int step = 0; step < 40; step++) {
        const double s = step / 40.0;
        const double factor = s < 0.1 ? 1 + s : 0.1 + (1 + cos(M_PI * (s - 0.1) / 0.9)) / 2;
        assert_close(rate_at("schedule=0:1 0.1:1.1 cosine 1:0.1", 1 + step / 10, 1 + step % 10),
                     (float)(2 * factor), 1e-7);
    }
    assert_close(rate_at("schedule=0:1 0.5:1 0.5:0.25", 2, 10), 2, 0);
    assert_close(rate_at("schedule=0:1 0.5:1 0.5:0.25", 3, 1), 0.5, 0);
    assert_close(rate_at("schedule=0:1 0.5:1 0.5:0.25", 4, 10), 0.5, 0);
}

static void ipc_moves_along_the_points_at_each_update(void **state) {
    (void)state;
    Rig *rig = rig_create(
        settings_from("rule=ipc; layers=fc2 fc2; optimizer=sgd; lr_w=1; iterations=4; schedule=0:0 1:8"),
        (Shape){1, 1, 2});
    for (int update = 0; update < 8; update++) {
        rig->learner.clock = (Clock){1, 1 + update / 4, 1, 2, update};
        optimizer_step(&rig->learner, 1);
        assert_close(optimizer_update(&rig->learner, rig->learner.network.parameters, 1).rate[0], update, 0);
    }
    rig_destroy(rig);
}

static void rates_follow_the_link_and_the_epoch(void **state) {
    (void)state;
    Rig *rig = rig_create(
        settings_from(
            "rule=backprop; layers=fc2 fc2; optimizer=sgd; lr_w={{1, 2}, {3}, {4, 5}}; clip={0, 7}"),
        (Shape){1, 1, 2});
    const double want[][2] = {{1, 2}, {3, 3}, {4, 5}};
    Error error;
    for (int epoch = 1; epoch <= 3; epoch++) {
        rig->learner.clock = (Clock){epoch, 1, 3, 10, 1};
        assert_true(learner_refresh(&rig->learner, &error));
        each_parameter (p, &rig->learner.network) {
            const Update update = optimizer_update(&rig->learner, p, 1);
            assert_close(update.rate[0], want[epoch - 1][p->link - 1], 0);
            assert_true(update.clip == (p->link == 1 ? INFINITY : 7));
        }
    }
    rig_destroy(rig);
}

typedef struct {
    const char *optimizer;
    double weight_decay, l2, clip, momentum, beta2;
} Case;

typedef struct {
    double mean, square;
} Moments;

static double next_weight(const Case *c, int t, double weight, double gradient, Moments *m) {
    const double rate = 0.05;
    gradient = (c->clip > 0 ? fmax(-c->clip, fmin(c->clip, gradient)) : gradient) + c->l2 * weight;
    weight *= 1 - rate * c->weight_decay;
    if (strcmp(c->optimizer, "sgd") == 0)
        return weight - rate * (m->mean = c->momentum * m->mean + gradient);
    m->mean = 0.9 * m->mean + 0.1 * gradient;
    m->square = c->beta2 * m->square + (1 - c->beta2) * gradient * gradient;
    return weight - rate * m->mean / (1 - pow(0.9, t)) / (sqrt(m->square / (1 - pow(c->beta2, t))) + 1e-8);
}

static void check_case(const Case *c, const char *backend) {
    enum { MOST = 200 };
    Rig *rig = rig_create(settings_from("rule=backprop; layers=conv3 fc3; init=he; activation=tanh; "
                                        "bias=true; lr_w=0.05; backend=%s; optimizer=%s;"
                                        "weight_decay=%g; l2=%g; clip=%g; sgd_momentum=%g; adam_beta2=%g",
                                        backend, c->optimizer, c->weight_decay, c->l2, c->clip, c->momentum,
                                        c->beta2),
                          (Shape){1, 3, 3});
    const Network *network = &rig->learner.network;
    Moments moments[4][MOST] = {0};
    double want[4][MOST] = {0};
    for (int t = 1; t <= 3; t++) {
        rig_step(rig);
        each_parameter (p, network) {
            float *values = rig_values(rig, p), *gradient = rig_gradient(rig, p, ROUTE_UP);
            const ptrdiff_t k = p - network->parameters;
            for (size_t i = 0; i < weights_count(&p->spec); i++)
                want[k][i] = next_weight(c, t, values[i], (double)gradient[i] / SAMPLES, &moments[k][i]);
            free(values);
            free(gradient);
        }
        rig_step(rig);
        optimizer_step(&rig->learner, SAMPLES);
        each_parameter (p, network) {
            float *values = rig_values(rig, p);
            for (size_t i = 0; i < weights_count(&p->spec); i++)
                assert_close(values[i], want[p - network->parameters][i], 5e-6);
            free(values);
        }
    }
    rig_destroy(rig);
}

static void each_setting_follows_its_formula(void **state) {
    (void)state;
    const Case cases[] = {
        {"sgd", .weight_decay = 0.7},
        {"sgd", .l2 = 0.3, .clip = 0.05},
        {"sgd", .momentum = 0.8},
        {"adam", .beta2 = 0.999},
        {"adam", .weight_decay = 0.7, .l2 = 0.3, .clip = 0.05, .beta2 = 0.6},
        {"adam_split", .weight_decay = 0.7, .clip = 0.05, .beta2 = 0.9},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        check_case(&cases[i], "ref");
        check_case(&cases[i], "cpu");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(schedules_follow_the_clock),
                                       cmocka_unit_test(points_give_the_schedule_of_pcx),
                                       cmocka_unit_test(ipc_moves_along_the_points_at_each_update),
                                       cmocka_unit_test(rates_follow_the_link_and_the_epoch),
                                       cmocka_unit_test(each_setting_follows_its_formula)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
