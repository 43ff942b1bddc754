/* Checks on settings, parameter counts, and a run's identity. */
#include "run/tiny.h"

#include "base/random.h"

static const Dataset DIGITS = {
    .shape = {1, 28, 28}, .classes = 10, .train = {60000}, .test = {10000}, .hash = {"digits"}};

static bool try_plan(const char *words, RunPlan *plan, Error *error) {
    json_auto_t *given = settings_from("%s", words), *settings = config_resolve(given, NULL, error);
    return settings && config_plan(settings, &DIGITS, plan, error);
}

static RunPlan plan_of(const char *words) {
    RunPlan plan = {0};
    Error error;
    if (!try_plan(words, &plan, &error))
        fail_msg("%s", error.message);
    return plan;
}

static void parameter_counts_are_the_papers(void **state) {
    (void)state;
    const struct {
        const char *words;
        long long parameters;
    } cases[] = {
        {"layers=fc1000 fc400 fc100 fc10", 1225000},
        {"layers=conv16 conv32 conv32 conv48 conv48 fc10", 424848},
        {"layers=conv16 conv32 conv32 conv48 conv48 conv64 conv64 conv96 conv96 fc10", 1003920},
        {"rule=pc1; layers=fc300 fc100 fc10", 532400},
        {"rule=pc2; layers=fc600 fc600 fc10", 1672800},
        {"rule=pc2_decay; layers=fc600 fc600 fc10", 1672800},
        {"rule=fipc3", 2450000},
        {"rule=pcn", 72602},
        {"rule=ipc; layers=fc128 fc128 fc128 fc10; bias=true", 134794},
        {"rule=bpc; layers=fc256 fc256 fc10; bias=true", 537600 + 1818},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(plan_of(cases[i].words).parameters, cases[i].parameters);
}

static void bad_settings_name_the_cause(void **state) {
    (void)state;
    const char *cases[][2] = {
        {"lr_ww=1", "did you mean 'lr_w'"},
        {"rule=dpbc", "did you mean 'dbpc'"},
        {"rule=backprop; beta_r=1", "rule backprop has no setting 'beta_r'"},
        {"rule=backprop; readout=settle", "readout cannot be 'settle'"},
        {"batch=0", "batch = 0 is out of range"},
        {"epochs=1.5", "whole number"},
        {"lr_w=nan", "a number"},
        {"lr_w=0,01", "comma in a number"},
        {"lr_w={0,01}", "comma in a number"},
        {"lr_y=0,5", "comma in a number"},
        {"lr_w=1,5e-3", "comma in a number"},
        {"warmup=1,000", "comma in a number"},
        {"schedule=cosin", "did you mean 'cosine'"},
        {"schedule=0:1 half:2", "no point at 'half:2'"},
        {"schedule=0.5:1 1:0", "must start at 0"},
        {"schedule=0:1 0.5:1 0.4:1", "'0.4:1'"},
        {"schedule=0:1 1:-1", "0 or more"},
        {"shuffle=False", "true or false"},
        {"beta_r={1, 2}", "has 2 values, but layers has 4"},
        {"layers=fc9", "end it in fc10"},
        {"validation=60000", "nothing to train on"},
        {"layers=fc65536 fc65536 fc10", "the limit is"},
        {"layers=conv2048 fc10; batch=60000", "memory"},
        {"init_from=absent.safetensors", "absent.safetensors"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        RunPlan plan;
        Error error;
        assert_false(try_plan(cases[i][0], &plan, &error));
        assert_bad_input(&error, cases[i][1]);
    }
}

static void identity_follows_what_shapes_the_result(void **state) {
    (void)state;
    const Digest plain = plan_of("lr_w=0.3").id;
    assert_string_equal(plan_of("lr_w=0.30000000000000004; threads=5; batch=32.0; lambda_b=-0").id.hex,
                        plain.hex);
    assert_string_equal(plan_of("schedule=0:1, 1.0:.50").id.hex, plan_of("schedule=0:1 1:0.5").id.hex);
    assert_string_equal(plan_of("layers=fc9 fc10; beta_r=1,0").id.hex,
                        plan_of("layers=fc9 fc10; beta_r={1,0}").id.hex);
    const char *others[] = {"lr_w=0.300001", "lr_w=0.3; seed=2", "lr_w=0.3; convolution=direct",
                            "lr_w=0.3; noise=0.1"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_string_not_equal(plan_of(others[i]).id.hex, plain.hex);
}

static void any_value_is_refused_or_resolves_to_itself(void **state) {
    (void)state;
    const char *pieces[] = {"1", "0", ".",    "e",    "-",          "5",   "{",   "}",
                            ",", " ", "true", "dead", "9999999999", "inf", "live"};
    const char *keys[] = {"epochs", "lr_w", "beta_r", "shuffle", "probes", "predictions", "layers"};
    int accepted = 0;
    for (int seed = 0; seed < 3000; seed++) {
        Random random = random_stream(seed, RANDOM_TEST, 0, 0);
        char text[128] = "";
        for (int left = 1 + random_below(&random, 4), length = 0; left > 0; left--)
            length += snprintf(text + length, sizeof text - length, "%s",
                               pieces[random_below(&random, COUNT_OF(pieces))]);
        Error error;
        const char *key = keys[random_below(&random, COUNT_OF(keys))];
        json_auto_t *given = json_pack("{ss}", key, text), *settings = config_resolve(given, NULL, &error);
        json_auto_t *again = settings ? config_resolve(settings, NULL, &error) : NULL;
        accepted += settings != NULL;
        if (settings)
            assert_true(json_equal(again, settings));
        else
            assert_bad_input(&error, key);
    }
    assert_in_range(accepted, 100, 2900);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parameter_counts_are_the_papers),
        cmocka_unit_test(bad_settings_name_the_cause),
        cmocka_unit_test(identity_follows_what_shapes_the_result),
        cmocka_unit_test(any_value_is_refused_or_resolves_to_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
