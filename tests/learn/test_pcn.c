/* PCN's hand-written backward pass, against finite differences of its own forward one. */
#include "learn/rig.h"

#include <stdlib.h>

static double loss(const Rig *rig) {
    float outputs[SAMPLES * MOST_CLASSES];
    learner_readout(rig->lane);
    tensor_read(&rig->lane->slice, rig->lane->y[rig->lane->L], outputs);
    double sum = 0;
    for (int i = 0; i < SAMPLES * MOST_CLASSES; i++)
        sum -= rig->labels[i] * log((double)outputs[i]);
    return sum;
}

/* NaN if the loss is not smooth across the steps, as where a ReLU or a pooling window switches. */
static double slope(const Rig *rig, const Parameter *p, float *values, size_t i) {
    const float start = values[i], step = 1e-3F;
    double at[5];
    for (int k = 0; k < 5; k++) {
        values[i] = start + (float)(k - 2) * step;
        weights_write(rig->learner.network.backend, p->weights, 0, values);
        at[k] = loss(rig);
    }
    values[i] = start;
    weights_write(rig->learner.network.backend, p->weights, 0, values);
    for (int k = 0; k < 2; k++)
        if (fabs(at[k + 3] - 3 * at[k + 2] + 3 * at[k + 1] - at[k]) > 3e-6)
            return NAN;
    return (at[3] - at[1]) / (2 * step);
}

static void gradients_match(void **state) {
    (void)state;
    for (int cycles = 0; cycles <= 2; cycles++) {
        Rig *rig = rig_create(
            settings_from(
                "rule=pcn; backend=ref; layers=conv6 conv4 pool2 conv3 avg fc4; init=xavier; cycles=%d",
                cycles),
            (Shape){1, 6, 6});
        rig_step(rig);
        each_parameter (p, &rig->learner.network) {
            float *values = rig_values(rig, p), *up = rig_gradient(rig, p, ROUTE_UP),
                  *down = rig_gradient(rig, p, ROUTE_DOWN);
            int compared = 0;
            for (size_t i = 0; i < weights_count(&p->spec); i += 1 + weights_count(&p->spec) / 12) {
                const double want = slope(rig, p, values, i);
                compared += !isnan(want);
                if (!isnan(want))
                    assert_close(up[i] + down[i], want, 3e-3 + 1e-3 * fabs(want));
            }
            assert_true(compared >= 2);
            free(values);
            free(up);
            free(down);
        }
        rig_destroy(rig);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(gradients_match)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
