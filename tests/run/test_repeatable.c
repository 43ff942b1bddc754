/* For every rule: 1, 2 and 16 threads agree, and a run that is stopped equals one left alone, bit for bit. */
#include "run/tiny.h"

#include <stdlib.h>

static void assert_same_file(const char *words, const char *one, const char *other, const char *name) {
    Error error;
    size_t sizes[2];
    char *a = file_read(path_join(one, name).text, 1 << 24, &sizes[0], &error);
    char *b = file_read(path_join(other, name).text, 1 << 24, &sizes[1], &error);
    if (!a || !b || sizes[0] != sizes[1] || memcmp(a, b, sizes[0]) != 0)
        fail_msg("%s: %s is missing or differs", words, name);
    free(a);
    free(b);
}

static bool stop_at_once(void *context, const Progress *progress) {
    (void)progress;
    ++*(int *)context;
    return false;
}

static void check(const char *words) {
    const char *alone = scratch_path("alone"), *disturbed = scratch_path("disturbed");
    run_close(tiny_train(settings_from("%s; threads=1", words), alone));
    Error error;
    int stops = 0;
    for (bool running = true; running;) {
        Run *run = tiny_open(settings_from("%s; threads=%d", words, stops % 2 ? 2 : 16), disturbed, &error);
        assert_non_null(run);
        if (!run_epoch(run, stop_at_once, &stops, &error))
            assert_non_null(strstr(error.message, "stopped"));
        running = run_outcome(run) == OUTCOME_RUNNING;
        run_close(run);
    }
    assert_true(stops >= 2);
    assert_same_file(words, alone, disturbed, "weights.safetensors");
    assert_same_file(words, alone, disturbed, "metrics.csv");
    if (strstr(words, "measure_every"))
        assert_same_file(words, alone, disturbed, "batches.csv");
    assert_false(path_exists(path_join(disturbed, "checkpoint.safetensors").text));
    assert_true(folder_remove(alone, &error) && folder_remove(disturbed, &error));
}

static void every_rule_repeats(void **state) {
    (void)state;
    for (int index = 0; tiny_rule_at(index); index++) {
        assert_true(tiny_rule(index, false) || tiny_rule(index, true));
        for (int convolutional = 0; convolutional < 2; convolutional++)
            if (tiny_rule(index, convolutional))
                check(tiny_rule(index, convolutional));
    }
}

static void the_loop_and_the_probes_repeat(void **state) {
    (void)state;
    check("layers=conv4 conv6 fc10; epochs=2; batch=10; predictions=live; lambda_b=0.1; iterations=3; "
          "readout=settle;"
          "optimizer=adam_released; probes=energy angle dead; validation=4; noise=0.1; schedule=cosine");
    check("layers=conv4 conv6 fc10; epochs=2; batch=10; reconstruct_every=3");
}

static void blocks_and_lists_repeat(void **state) {
    (void)state;
    check("rule=backprop; epochs=2; batch=10; layers=conv4 norm res(conv4 norm) cat(conv2k1 | conv3) drop0.2 "
          "avg fc10");
    check(
        "layers=fc12 drop0.2 res(fc12) fc10; epochs=2; batch=10; lr_y={{0.5}, {0.1}}; iterations={{4}, {2}}");
}

static void settling_repeats(void **state) {
    (void)state;
    check("layers=conv3 pool2 fc10; epochs=2; batch=10; missing=0.3; fill=settle; reconstruct=settle;"
          "generate=settle; settle_limit=12; linear_probe=20");
}

static void the_protocols_repeat(void **state) {
    (void)state;
    check("layers=fc12 fc10; epochs=30; batch=10; lr_w=0.03; validation=8; patience=2; stop_on=loss; "
          "measure_every=3");
    check(
        "layers=fc12 fc10; epochs=4; batch=4; tasks=0-2 3-9; task_epochs=1; label_noise=0.3; schedule=cosine;"
        "measure_every=2; missing=0.3; fill=mean");
    check("layers=fc12 fc10; epochs=2; batch=4; per_class=1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_rule_repeats), cmocka_unit_test(the_loop_and_the_probes_repeat),
        cmocka_unit_test(blocks_and_lists_repeat), cmocka_unit_test(settling_repeats),
        cmocka_unit_test(the_protocols_repeat)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
