/* The formulas that all back ends share, and which comparing them therefore cannot check. */
#include "support/support.h"

#include "backend/formulas.h"
#include "backend/noise.h"

#define INLINE static inline
typedef double Vector;
#include "backend/scalars.h"

#include "backend/respond.h"

static double value_at(Activation f, double x) {
    double slope;
    return respond(f, x, &slope);
}

static void assert_near(const char *what, double got, double want, double tolerance) {
    if (!(fabs(got - want) <= tolerance))
        fail_msg("%s: %.9g is not %.9g", what, got, want);
}

static void activations_have_their_known_values(void **state) {
    (void)state;
    static const struct {
        Activation f;
        double at_minus_half, at_7;
    } known[] = {
        {ACTIVATION_RELU, 0, 7},
        {ACTIVATION_RELU_PASS, 0, 7},
        {ACTIVATION_RELU6, 0, 6},
        {ACTIVATION_LEAKY, -0.005, 7},
        {ACTIVATION_GELU, -0.15428599, 7},
        {ACTIVATION_GELU_EXACT, -0.15426877, 7},
        {ACTIVATION_TANH, -0.46211716, 0.99999834},
        {ACTIVATION_SIGMOID, 0.37754067, 0.99908895},
        {ACTIVATION_HARDTANH, -0.5, 1},
        {ACTIVATION_LINEAR, -0.5, 7},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        assert_near(activation_name(known[i].f), value_at(known[i].f, -0.5), known[i].at_minus_half, 1e-7);
        assert_near(activation_name(known[i].f), value_at(known[i].f, 7), known[i].at_7, 1e-7);
    }
}

/* Every row is held to this, and so is where it says that its slope is found. */
static void slopes_are_derivatives(void **state) {
    (void)state;
    for (Activation f = 0; f < ACTIVATION_COUNT; f++)
        for (int i = -40; i < 40; i++) {
            const double x = 0.2 * i + 0.03, step = 1e-5;
            double slope;
            const double y = respond(f, x, &slope);
            if (f != ACTIVATION_RELU_PASS)
                assert_near(activation_name(f), slope,
                            (value_at(f, x + step) - value_at(f, x - step)) / (2 * step), 1e-6);
            if (slope_source(f) == SLOPE_ONE)
                assert_true(slope == 1);
            if (slope_source(f) == SLOPE_IN_VALUE)
                assert_true(slope == (y > 0 && (f != ACTIVATION_RELU6 || y < 6)));
        }
}

static void noise_is_uniform_or_normal_and_independent(void **state) {
    (void)state;
    enum { DRAWS = 400000 };
    Random random = {1};
    const uint64_t key = random_bits(&random), other = random_bits(&random);
    double sum = 0, squares = 0, with_next = 0, with_other = 0;
    for (uint32_t place = 0; place < DRAWS; place++) {
        const double u = uniform_value(key, place) + 0x1p-25, z = normal_value(key, place);
        assert_near("a normal value's tail", erfc(fabs(z) * M_SQRT1_2) / 2 / fmin(u, 1 - u), 1, 3e-5);
        sum += z;
        squares += z * z;
        with_next += z * normal_value(key, place + 1);
        with_other += z * normal_value(other, place);
    }
    const double four_errors = 4 / sqrt(DRAWS);
    assert_near("mean", sum / DRAWS, 0, four_errors);
    assert_near("variance", squares / DRAWS, 1, M_SQRT2 * four_errors);
    assert_near("neighbours", with_next / DRAWS, 0, four_errors);
    assert_near("two keys", with_other / DRAWS, 0, four_errors);
}

static void maps_hold_at_the_extremes(void **state) {
    (void)state;
    assert_true(mapped(MAP_SOFTPLUS, 0, 200) == 200);
    assert_near("softplus", mapped(MAP_SOFTPLUS, 0, -30) / exp(-30), 1, 1e-6);
    assert_near("softplus", mapped(MAP_SOFTPLUS, 0, 0), M_LN2, 1e-7);
    assert_true(isnan(mapped(MAP_AT_LEAST, 2, NAN)) && mapped(MAP_AT_LEAST, 2, 1) == 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(activations_have_their_known_values),
        cmocka_unit_test(slopes_are_derivatives),
        cmocka_unit_test(noise_is_uniform_or_normal_and_independent),
        cmocka_unit_test(maps_hold_at_the_extremes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
