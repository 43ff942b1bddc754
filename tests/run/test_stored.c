/* A run's files: what they hold, and that one which is cut never passes as whole. */
#include "run/tiny.h"

#include "backend/backend.h"

#include <math.h>
#include <stdlib.h>

#define SMALL "layers=fc20 fc10; epochs=2; batch=8; lr_w=0.01"

static char *text_of(const char *folder, const char *name) {
    Error error;
    size_t size;
    char *text = file_read(path_join(folder, name).text, 1 << 24, &size, &error);
    assert_non_null(text);
    return text;
}

/* Takes over `value`; NULL removes the key. */
static void edit_record(const char *folder, const char *key, json_t *value) {
    Error error;
    json_auto_t *record = run_read_record(folder, &error);
    assert_int_equal(value ? json_object_set_new(record, key, value) : json_object_del(record, key), 0);
    assert_int_equal(json_dump_file(record, path_join(folder, "run.json").text, 0), 0);
}

static void store_condition(const char *folder, const char *words) {
    Error error;
    json_auto_t *overrides = settings_from("%s", words),
                *settings = run_stored_settings(folder, overrides, NULL, &error);
    Run *run = run_open(settings, tiny_data(), NULL, &error);
    assert_true(run && run_store_condition(run, path_join(folder, "test-1.csv").text, &error));
    run_close(run);
}

/* Tries every cut from `shortest` bytes on, and leaves the file whole. */
static void assert_every_cut_is_refused(const char *folder, const char *name, size_t shortest) {
    const Path path = path_join(folder, name);
    char *text = text_of(folder, name);
    for (size_t size = shortest; size <= strlen(text); size++) {
        Error error;
        Metrics metrics = {0};
        FILE *file = fopen(path.text, "w");
        assert_true(fwrite(text, 1, size, file) == size && fclose(file) == 0);
        assert_int_equal(run_read_metrics(path.text, &metrics, &error), size == strlen(text));
        if (size < strlen(text))
            assert_bad_input(&error, name);
        metrics_free(&metrics);
    }
    free(text);
}

static void cut_metrics_are_refused(void **state) {
    (void)state;
    const char *folder = scratch_path("cut");
    run_close(tiny_train(settings_from(SMALL "; measure_every=4"), folder));
    store_condition(folder, "noise=0.1");
    assert_every_cut_is_refused(folder, "metrics.csv", 0);
    assert_every_cut_is_refused(folder, "batches.csv", 0);
    assert_every_cut_is_refused(folder, "test-1.csv", 0);

    /* The first release counted no rows. A condition's header alone meant that it diverged. */
    edit_record(folder, "metric_rows", NULL);
    assert_int_equal(remove(path_join(folder, "test-1.json").text), 0);
    assert_every_cut_is_refused(folder, "metrics.csv", 0);
    assert_every_cut_is_refused(folder, "test-1.csv", sizeof "epoch,split,metric,layer,value\n");
}

static void the_confusion_matrix_gives_the_accuracy(void **state) {
    (void)state;
    const char *folder = scratch_path("confusion");
    Run *run = tiny_train(settings_from(SMALL "; epochs=5"), folder);
    char *text = text_of(folder, "confusion.csv");
    long all = 0, right = 0;
    for (char *cursor = strchr(text, '\n'); cursor[1];) {
        const long label = strtol(cursor + 1, &cursor, 10), predicted = strtol(cursor + 1, &cursor, 10);
        const long count = strtol(cursor + 1, &cursor, 10);
        all += count;
        right += label == predicted ? count : 0;
    }
    assert_true(all == run_images(run, SPLIT_TEST) && right > 0 && right < all);
    assert_close(100.0 * (double)right / (double)all,
                 metrics_last(run_metrics(run), SPLIT_TEST, "accuracy", 0), 1e-9);
    run_close(run);

    /* A run from before there was such a file gets it without being trained again. */
    assert_int_equal(remove(path_join(folder, "confusion.csv").text), 0);
    Error error;
    run = tiny_open(settings_from(SMALL "; epochs=5"), folder, &error);
    char *again = text_of(folder, "confusion.csv");
    assert_string_equal(text, again);
    run_close(run);
    free(text);
    free(again);
}

static void assert_kernels_after_resuming(const char *stored, const char *recorded) {
    Error error;
    const char *folder = scratch_path("kernels");
    Run *run = tiny_open(settings_from(SMALL "; device=cpu"), folder, &error);
    assert_true(run_epoch(run, NULL, NULL, &error));
    run_close(run);
    edit_record(folder, "kernels", json_string(stored));
    run_close(tiny_train(settings_from(SMALL "; device=cpu"), folder));
    json_auto_t *record = run_read_record(folder, &error);
    assert_string_equal(setting_text(record, "kernels"), recorded);
    assert_string_equal(setting_text(json_object_get(record, "settings"), "kernels"), "auto");
    assert_true(folder_remove(folder, &error));
}

static void a_resumed_run_keeps_its_kernels(void **state) {
    (void)state;
    char both[64];
    snprintf(both, sizeof both, "elsewhere, %s",
             backend_has_kernels("avx512") ? "avx512"
             : backend_has_kernels("avx2") ? "avx2"
                                           : "portable");
    assert_kernels_after_resuming("wide", "wide");
    assert_kernels_after_resuming("elsewhere", both);
    assert_kernels_after_resuming("elsewhere, wide", "elsewhere, wide");
}

static void early_stopping_keeps_the_best_epoch(void **state) {
    (void)state;
    const char *words = SMALL "; validation=8; lr_w=0.03";
    Run *run = tiny_train(settings_from("%s; epochs=60; patience=3; stop_on=loss", words), NULL);
    const int best = (int)metrics_last(run_metrics(run), SPLIT_VALIDATION, "best_epoch", 0);
    assert_int_equal(run_epochs_done(run), best + 3);
    Run *shorter = tiny_train(settings_from("%s; epochs=%d", words, best), NULL);
    Run *longer = tiny_train(settings_from("%s; epochs=%d", words, best + 3), NULL);
    const double kept = metrics_last(run_metrics(run), SPLIT_VALIDATION, "loss", 0);
    const Metrics *all = run_metrics(longer);
    for (const Metric *row = all->rows; row < all->rows + all->count; row++)
        if (row->split == SPLIT_VALIDATION && strcmp(row->name, "loss") == 0)
            assert_true(row->epoch == best ? row->value == kept : row->value > kept);
    assert_close(metrics_last(run_metrics(run), SPLIT_TEST, "psnr", 2),
                 metrics_last(run_metrics(shorter), SPLIT_TEST, "psnr", 2), 0);
    run_close(run);
    run_close(shorter);
    run_close(longer);
    Error error;
    assert_null(tiny_open(settings_from(SMALL "; patience=1"), NULL, &error));
    assert_bad_input(&error, "validation");
}

static double trained_loss(const char *words) {
    Run *run = tiny_train(settings_from(SMALL "; shuffle=false; %s", words), NULL);
    const double loss = metrics_last(run_metrics(run), SPLIT_TEST, "loss", 0);
    run_close(run);
    return loss;
}

/* Of the 24 images, batches of 23 leave out the last. */
static void the_short_last_batch_can_be_dropped(void **state) {
    (void)state;
    const double dropped = trained_loss("schedule=cosine; batch=23; drop_last=true");
    assert_close(dropped, trained_loss("schedule=cosine; batch=23; train_limit=23"), 0);
    assert_true(dropped != trained_loss("schedule=cosine; batch=23"));
}

/* With one batch in an epoch, steps gives 1, 1, 0.1 and 0.01 in each turn of four epochs. */
static void each_task_has_the_whole_schedule(void **state) {
    (void)state;
    assert_close(trained_loss("tasks=0-4 5-9; batch=24; epochs=8; schedule=steps"),
                 trained_loss("tasks=0-4 5-9; batch=24; epochs=8; "
                              "lr_w={{1e-2}, {1e-2}, {1e-3}, {1e-4}, {1e-2}, {1e-2}, {1e-3}, {1e-4}}"),
                 1e-6);
}

/* An epoch has three batches. */
static void measuring_between_batches_changes_nothing(void **state) {
    (void)state;
    Error error;
    Metrics batches = {0};
    Run *plain = tiny_train(settings_from(SMALL), NULL);
    run_close(tiny_train(settings_from(SMALL "; measure_every=2"), scratch_path("often")));
    assert_true(run_read_metrics(scratch_path("often/batches.csv"), &batches, &error));
    for (int i = 0; i < batches.count; i++)
        assert_int_equal(batches.rows[i].epoch, 2 + 2 * (3 * i / batches.count));
    assert_close(metrics_last(&batches, SPLIT_TEST, "loss", 0),
                 metrics_last(run_metrics(plain), SPLIT_TEST, "loss", 0), 1e-6);
    metrics_free(&batches);
    run_close(plain);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cut_metrics_are_refused),
        cmocka_unit_test(the_short_last_batch_can_be_dropped),
        cmocka_unit_test(each_task_has_the_whole_schedule),
        cmocka_unit_test(the_confusion_matrix_gives_the_accuracy),
        cmocka_unit_test(a_resumed_run_keeps_its_kernels),
        cmocka_unit_test(early_stopping_keeps_the_best_epoch),
        cmocka_unit_test(measuring_between_batches_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
