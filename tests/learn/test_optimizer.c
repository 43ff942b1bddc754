/* Schedules. The conformance cases cover the optimizers themselves. */
#include "learn/optimizer.h"
#include "learn/rig.h"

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

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(schedules_follow_the_clock)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
