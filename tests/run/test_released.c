/* What released versions stored must stay valid: their files open, and their settings mean the same. */
#include "run/tiny.h"

#include "base/safetensors.h"

#include <glob.h>
#include <math.h>
#include <stdlib.h>

#define STORED DBPC_SOURCE_DIR "/tests/run/stored"
#define FORMAT_1_RUN \
    "layers=conv2 fc10; epochs=2; batch=10; rotate=10; translate=0.1; schedule=cosine; init=he"

static void copy_file(const char *from, const char *to, const char *name) {
    Error error;
    size_t size;
    char *bytes = file_read(path_join(from, name).text, 1 << 20, &size, &error);
    assert_true(bytes && folder_create(to, &error) &&
                file_write(path_join(to, name).text, bytes, size, &error));
    free(bytes);
}

/* Those of the first release, which the stored figures cover. */
static bool is_first_reconstruction_metric(const Metric *row) {
    json_auto_t *first = json_pack(
        "{ss}", "names", "psnr psnr_released psnr_black psnr_released_black correlation ssim ssim_released");
    return setting_has_word(first, "names", row->name);
}

/* The stored run stopped after its first epoch. */
static void format_1_resumes(void **state) {
    (void)state;
    const char *folder = scratch_path("format-1");
    copy_file(STORED "/format-1", folder, "run.json");
    copy_file(STORED "/format-1", folder, "checkpoint.safetensors");
    Error error;
    Run *opened = tiny_open(settings_from(FORMAT_1_RUN), folder, &error);
    assert_true(opened && run_epochs_done(opened) == 1);
    run_close(opened);
    Run *resumed = tiny_train(settings_from(FORMAT_1_RUN), folder),
        *fresh = tiny_train(settings_from(FORMAT_1_RUN), NULL);
    const Metrics *kept = run_metrics(resumed), *all = run_metrics(fresh);
    int matched = 0;
    for (const Metric *row = all->rows; row < all->rows + all->count; row++)
        for (const Metric *own = kept->rows; own < kept->rows + kept->count; own++)
            if (own->epoch == row->epoch && own->split == row->split && own->layer == row->layer &&
                strcmp(own->name, row->name) == 0) {
                assert_close(own->value, row->value, 1e-3);
                matched++;
            }
    assert_int_equal(matched, kept->count);
    int expected = 0;
    for (const Metric *row = all->rows; row < all->rows + all->count; row++)
        expected +=
            row->epoch > 1 || is_first_reconstruction_metric(row) || strcmp(row->name, "accuracy") == 0;
    assert_int_equal(matched, expected);
    run_close(resumed);
    run_close(fresh);
}

static void the_projects_own_results_open(void **state) {
    (void)state;
    glob_t found;
    assert_int_equal(glob(DBPC_SOURCE_DIR "/results/full/runs-v1/*/metrics.csv", 0, NULL, &found), 0);
    glob(DBPC_SOURCE_DIR "/results/full/runs-v1/*/test-????????????????.csv", GLOB_APPEND, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        Error error;
        Metrics metrics = {0};
        if (!run_read_metrics(found.gl_pathv[i], &metrics, &error))
            fail_msg("%s", error.message);
        metrics_free(&metrics);
    }
    globfree(&found);
}

/* A fixed projection of how training moved the weights, and the sum of the reconstruction metrics. */
static json_t *fingerprint(const char *words) {
    Error error;
    ArrayFile files[2] = {0};
    double metrics = 0, moved = 0;
    for (int trained = 0; trained < 2; trained++) {
        Run *run = tiny_train(settings_from("%s; backend=ref; epochs=%d", words, 2 * trained), NULL);
        const Metrics *rows = run_metrics(run);
        for (int i = 0; trained && i < rows->count; i++)
            metrics += is_first_reconstruction_metric(&rows->rows[i]) ? rows->rows[i].value : 0;
        assert_true(run_save_weights(run, scratch_path("weights"), &error));
        assert_true(array_file_read(&files[trained], scratch_path("weights"), &error));
        run_close(run);
    }
    for (int a = 0; a < files[0].count; a++)
        for (size_t i = 0; i < files[0].arrays[a].count; i++)
            moved += fabsf(files[1].arrays[a].values[i] - files[0].arrays[a].values[i]) * (double)(i % 7);
    array_file_free(&files[0]);
    array_file_free(&files[1]);
    return json_pack("[ff]", moved, metrics);
}

/* Rules that the stored figures do not know are newer than this version's first release. */
static void the_arithmetic_is_its_versions(void **state) {
    (void)state;
    char name[64];
    snprintf(name, sizeof name, "arithmetic-%d.json", ARITHMETIC_VERSION);
    json_auto_t *stored = json_load_file(path_join(STORED, name).text, 0, NULL), *now = json_object();
    for (int index = 0; !stored && rules[index]; index++)
        for (int convolutional = 0; convolutional < 2; convolutional++) {
            const char *words = tiny_rule(index, convolutional);
            if (words)
                json_object_set_new(now, words, fingerprint(words));
        }
    if (!stored) {
        json_dump_file(now, name, JSON_INDENT(1) | JSON_REAL_PRECISION(7));
        fail_msg("this version has no figures yet: move %s from the test's working folder to %s", name,
                 STORED);
    }
    const char *words;
    json_t *want;
    assert_true(json_object_size(stored) > 0);
    json_object_foreach(stored, words, want) {
        json_auto_t *got = fingerprint(words);
        for (size_t i = 0; i < json_array_size(want); i++) {
            const double before = json_number_value(json_array_get(want, i));
            if (!(fabs(json_number_value(json_array_get(got, i)) - before) <= 1e-4 * fabs(before)))
                fail_msg("\"%s\" computes something else now; if that is meant, raise ARITHMETIC_VERSION",
                         words);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(format_1_resumes),
                                       cmocka_unit_test(the_projects_own_results_open),
                                       cmocka_unit_test(the_arithmetic_is_its_versions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
