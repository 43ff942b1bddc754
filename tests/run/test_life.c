/* A run's life beyond its epochs: stopping early, going on for longer, and failing at the end. */
#include "run/tiny.h"

#include "base/setting_lists.h"
#include "run/products.h"

#include <stdlib.h>

#define SMALL "layers=fc12 fc10; batch=8; lr_w=0.03; preview=2"

static bool same_file(const char *one, const char *other, const char *name) {
    Error error;
    size_t sizes[2];
    auto_free char *a = file_read(path_join(one, name).text, 1 << 24, &sizes[0], &error);
    auto_free char *b = file_read(path_join(other, name).text, 1 << 24, &sizes[1], &error);
    return a && b ? sizes[0] == sizes[1] && memcmp(a, b, sizes[0]) == 0 : a == b;
}

static void assert_same_run(const char *words, const char *one, const char *other) {
    for (const RunFile *file = run_files; file->name; file++)
        if (strcmp(file->name, RECORD_FILE) != 0 && !same_file(one, other, file->name))
            fail_msg("%s: %s differs", words, file->name);
}

static bool count_batch(void *context, const Progress *progress) {
    (void)progress;
    return ++*(int *)context;
}

/* Returns how many batches it trained. */
static int go_on(const char *words, const char *folder, const char *shorter) {
    Error error;
    int batches = 0;
    json_auto_t *settings = tiny_settings(settings_from("%s", words));
    Run *run = run_open_after(settings, tiny_data(), folder, shorter, &error);
    while (run && run_outcome(run) == OUTCOME_RUNNING && run_epoch(run, count_batch, &batches, &error)) {
    }
    if (!run || run_outcome(run) != OUTCOME_DONE)
        fail_msg("%s: %s", words, error.message);
    run_close(run);
    return batches;
}

static void check_longer(const char *words, const char *for_shorter, const char *for_longer, int batches) {
    Error error;
    const char *fresh = scratch_path("fresh"), *first = scratch_path("first"),
               *second = scratch_path("second");
    char shorter[512], longer[512];
    snprintf(shorter, sizeof shorter, SMALL "; %s; %s", words, for_shorter);
    snprintf(longer, sizeof longer, SMALL "; %s; %s", words, for_longer);
    go_on(longer, fresh, NULL);
    go_on(shorter, first, NULL);
    assert_int_equal(go_on(longer, second, first), batches);
    assert_same_run(longer, fresh, second);
    assert_int_equal(go_on(shorter, first, NULL), 0);
    assert_int_equal(go_on(longer, first, NULL), batches);
    assert_same_run(longer, fresh, first);
    assert_true(folder_remove(fresh, &error) && folder_remove(first, &error) &&
                folder_remove(second, &error));
}

static void more_epochs_go_on_to_the_bytes_of_a_fresh_run(void **state) {
    (void)state;
    check_longer("measure_every=2; linear_probe=10; probes=angle; rotate=5; warmup=20", "epochs=2",
                 "epochs=3", 3);
    check_longer("rule=ipc; iterations=2", "epochs=1; lr_w=0.02", "epochs=3; lr_w={{0.02}, {0.01}, {0.03}}",
                 6);
    check_longer("tasks=0-4 5-9; task_epochs=1; batch=24", "epochs=2", "epochs=4", 2);
    check_longer("validation=8; patience=5; stop_on=loss", "epochs=2", "epochs=3", 2);
    check_longer("validation=8; patience=1; stop_on=loss", "epochs=40", "epochs=50", 0);
}

static void assert_cannot_go_on(const char *words, const char *change, const char *lacking,
                                const char *cause) {
    Error error;
    const char *folder = scratch_path("refused");
    run_close(tiny_train(settings_from(SMALL "; %s; epochs=2", words), folder));
    if (lacking)
        assert_int_equal(remove(path_join(folder, lacking).text), 0);
    assert_null(tiny_open(settings_from(SMALL "; %s; %s", words, change), folder, &error));
    assert_bad_input(&error, cause);
    assert_true(path_exists(path_join(folder, WEIGHTS_FILE).text) && folder_remove(folder, &error));
}

static void what_cannot_go_on_says_why(void **state) {
    (void)state;
    assert_cannot_go_on("schedule=cosine", "epochs=3", NULL, "schedule = \"cosine\"");
    assert_cannot_go_on("tasks=0-4 5-9", "epochs=4", NULL, "with tasks =");
    assert_cannot_go_on("rule=fipc3", "epochs=3", NULL, "pretrain_share");
    assert_cannot_go_on("seed=1", "epochs=3", CONTINUATION_FILE, "optimizer's state");
    assert_cannot_go_on("seed=1", "epochs=3; seed=2", NULL, "seed is 1 there and 2 here");
    assert_cannot_go_on("seed=1", "epochs=1", NULL, "epochs is 2 there and 1 here");
}

static void assert_rows_of_epoch(const Run *run, const Run *other, int epoch) {
    const Metrics *all = run_metrics(run), *wanted = run_metrics(other);
    for (const Metric *row = wanted->rows; row < wanted->rows + wanted->count; row++) {
        int found = 0;
        for (const Metric *own = all->rows; row->epoch == epoch && own < all->rows + all->count; own++)
            if (own->epoch == epoch && own->split == row->split && own->layer == row->layer &&
                strcmp(own->name, row->name) == 0) {
                assert_close(own->value, row->value, 0);
                found++;
            }
        assert_int_equal(found, row->epoch == epoch);
    }
}

static void early_stopping_keeps_every_epoch_true(void **state) {
    (void)state;
    const char *words = SMALL "; validation=8; linear_probe=10";
    Run *run = tiny_train(settings_from("%s; epochs=60; patience=3; stop_on=loss", words), NULL);
    const int best = run_weights_epoch(run);
    assert_int_equal(run_epochs_done(run), best + 3);
    assert_int_equal(run_metrics(run)->rows[run_metrics(run)->count - 1].epoch, best);
    Run *at_best = tiny_train(settings_from("%s; epochs=%d", words, best), NULL);
    Run *longer = tiny_train(settings_from("%s; epochs=%d", words, best + 4), NULL);
    for (int epoch = 1; epoch <= best + 3; epoch++)
        assert_rows_of_epoch(run, epoch == best ? at_best : longer, epoch);
    run_close(run);
    run_close(at_best);
    run_close(longer);
    Error error;
    assert_null(tiny_open(settings_from("%s; patience=2; tasks=0-4 5-9", words), NULL, &error));
    assert_bad_input(&error, "patience cannot be combined with tasks");
}

/* The second epoch diverges, and would measure with other iterations. */
static void the_best_weights_outlive_a_divergence_with_their_settings(void **state) {
    (void)state;
    Error error;
    const char *words = SMALL "; validation=8; optimizer=sgd; output=linear; readout=settle; lambda_b=0.1";
    const char *folder = scratch_path("diverged");
    Run *run = tiny_train(
        settings_from("%s; epochs=3; patience=5; lr_w={{0.01}, {1e6}, {1e6}}; iterations={{2}, {6}, {6}}",
                      words),
        folder);
    Run *plain =
        tiny_train(settings_from("%s; epochs=1; lr_w=0.01; iterations=2", words), scratch_path("plain"));
    assert_int_equal(run_outcome(run), run_outcome(plain));
    assert_int_equal(run_diverged_in(run), 2);
    assert_rows_of_epoch(run, plain, 1);
    assert_true(same_file(folder, scratch_path("plain"), WEIGHTS_FILE));
    json_auto_t *measuring = run_stored_settings(folder, NULL, NULL, &error);
    assert_true(setting_at(measuring, "iterations", 0, 1) == 2); /* epoch 0 measures stored weights */
    run_close(run);
    run_close(plain);
}

static bool refuse(void *context, Run *run, Error *error) {
    (void)context, (void)run;
    return failure(error, "a metric failed");
}

static void a_failure_in_the_last_measuring_loses_no_training(void **state) {
    (void)state;
    Error error;
    const char *folder = scratch_path("failed");
    Run *run = tiny_open(settings_from(SMALL "; epochs=1"), folder, &error);
    run_observe(run, refuse, NULL);
    assert_false(run_epoch(run, NULL, NULL, &error));
    run_close(run);
    assert_true(path_exists(path_join(folder, WEIGHTS_FILE).text));
    assert_int_equal(go_on(SMALL "; epochs=1", folder, NULL), 0);
}

/* More arrays, and a longer header, than an earlier reader took. */
static void any_file_that_is_written_is_read(void **state) {
    (void)state;
    enum { ARRAYS = 5000, TEXT = 17 << 20 };
    Error error;
    auto_free char *text = memset(allocate(TEXT + 1, 1), 'x', TEXT);
    ArrayFile file = {.metadata = json_pack("{ss}", "history", text)}, read;
    for (int i = 0; i < ARRAYS; i++) {
        char name[16];
        snprintf(name, sizeof name, "w%d", i);
        *array_file_add(&file, name, 1, (size_t[]){1}) = (float)i;
    }
    assert_true(array_file_write(&file, scratch_path("large"), &error));
    assert_true(array_file_read(&read, scratch_path("large"), &error));
    assert_int_equal(read.count, ARRAYS);
    assert_close(*array_file_find(&read, "w4999")->values, 4999, 0);
    array_file_free(&file);
    array_file_free(&read);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(more_epochs_go_on_to_the_bytes_of_a_fresh_run),
        cmocka_unit_test(what_cannot_go_on_says_why),
        cmocka_unit_test(early_stopping_keeps_every_epoch_true),
        cmocka_unit_test(the_best_weights_outlive_a_divergence_with_their_settings),
        cmocka_unit_test(a_failure_in_the_last_measuring_loses_no_training),
        cmocka_unit_test(any_file_that_is_written_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
