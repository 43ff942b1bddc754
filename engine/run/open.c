/* Creating a run, and finding where a stored one left off. */
#include "run/state.h"

#include "base/memory.h"
#include "base/random.h"
#include "run/quality.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const RUN_FILES[] = {
    "run.json",   "metrics.csv",   "weights.safetensors", "checkpoint.safetensors", "reconstructions.csv",
    "latent.csv", "generated.csv",
};

static Subset first_of(const Images *images, int count, const bool *skipped) {
    Subset subset = {images, allocate(count, sizeof(int)), 0};
    for (int i = 0; subset.count < count; i++)
        if (!skipped || !skipped[i])
            subset.indices[subset.count++] = i;
    return subset;
}

/* Validation images are drawn, not cut from the end, which in a file sorted by class would be one class. */
static void choose_subsets(Run *run) {
    const Images *train = &run->data->train;
    Subset *validation = &run->subsets[SPLIT_VALIDATION];
    *validation = (Subset){train, allocate(train->count, sizeof(int)), run->plan.validation_images};
    Random random = random_stream(0, RANDOM_SPLIT, 1, 0);
    random_order(&random, validation->indices, train->count);
    bool *held_out = allocate(train->count, sizeof(bool));
    for (int i = 0; i < validation->count; i++)
        held_out[validation->indices[i]] = true;
    run->subsets[SPLIT_TRAIN] = first_of(train, run->plan.train_images, held_out);
    run->subsets[SPLIT_TEST] = first_of(&run->data->test, run->plan.test_images, NULL);
    free(held_out);
}

static bool create(Run *run, Error *error) {
    if (!config_fit(run->settings, run->data, &run->learner, &run->plan, error))
        return false;
    const int images = run->plan.train_images, asked = (int)setting_integer(run->settings, "batch");
    run->batch = images > 0 && images < asked ? images : asked;
    run->learner.clock = (Clock){.epochs = (int)setting_integer(run->settings, "epochs"),
                                 .batches = (int)(((long long)images + run->batch - 1) / run->batch)};
    if (!learner_create(&run->learner, run->batch, error))
        return false;
    choose_subsets(run);
    run->order = allocate(images, sizeof(int));
    run->guesses = allocate(run->batch, sizeof(int));
    const BackendFacts *facts = backend_facts(run_backend(run));
    const size_t pixels = facts->capacity * shape_size(run->data->shape);
    run->buffers = allocate(facts->lanes, sizeof(Buffers));
    for (int i = 0; i < facts->lanes; i++)
        run->buffers[i] = (Buffers){allocate(pixels, 1), allocate(pixels * run->plan.layers, sizeof(float)),
                                    allocate(facts->capacity, sizeof(int)), scorer_create(run->data->shape)};
    return true;
}

static bool refuse_other_run(const Run *run, const json_t *record, Error *error) {
    const char *key;
    json_t *stored;
    json_object_foreach(json_object_get(record, "settings"), key, stored) {
        const Setting *common = setting_find(common_settings, key);
        const json_t *asked = json_object_get(run->settings, key);
        if (!asked || json_equal(stored, asked) || (common && common->role == ROLE_SPEED))
            continue;
        char *there = settings_text(stored), *here = settings_text(asked);
        bad_input(error, "%s holds a different run: %s is %s there and %s here; choose another folder",
                  run->folder.text, key, there, here);
        free(there);
        free(here);
        return false;
    }
    return bad_input(error,
                     "%s holds a different run: its data, starting weights or version of the arithmetic "
                     "differ; choose another folder",
                     run->folder.text);
}

static bool reopen_finished(Run *run, const json_t *record, Error *error) {
    const Path metrics = run_file(run, "metrics.csv"), weights = run_file(run, "weights.safetensors");
    run->epochs_done = (int)setting_integer(record, "epochs_done");
    size_t size;
    char *text = file_read(metrics.text, (size_t)1 << 30, &size, error);
    const bool parsed = text && metrics_parse(&run->metrics, text, error);
    if (text && !parsed)
        error_place(error, "%s", metrics.text);
    free(text);
    return parsed &&
           (run->outcome == OUTCOME_DIVERGED || network_load(&run->learner.network, weights.text, error));
}

/* A kill in the middle of a write leaves its temporary file. */
static void remove_partial_files(const Run *run) {
    DIR *folder = opendir(run->folder.text);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        for (size_t i = 0; i < COUNT_OF(RUN_FILES); i++) {
            char prefix[64];
            if (strncmp(entry->d_name, prefix,
                        snprintf(prefix, sizeof prefix, "%s.partial-", RUN_FILES[i])) == 0)
                unlink(run_file(run, entry->d_name).text);
        }
    if (folder)
        closedir(folder);
}

static bool resume(Run *run, Error *error) {
    json_auto_t *record = run_read_record(run->folder.text, error);
    if (!record)
        return false;
    if (!setting_is(record, "id", run->plan.id.hex))
        return refuse_other_run(run, record, error);
    run->outcome = record_outcome(record);
    if (run->outcome != OUTCOME_RUNNING)
        return reopen_finished(run, record, error);
    remove_partial_files(run);
    const Path checkpoint = run_file(run, "checkpoint.safetensors");
    return !path_exists(checkpoint.text) || checkpoint_read(run, checkpoint.text, error);
}

static bool adopt_folder(Run *run, const char *folder, Error *error) {
    if (!folder_create(folder, error))
        return false;
    snprintf(run->folder.text, sizeof run->folder.text, "%s", folder);
    if (path_exists(run_file(run, "run.json").text))
        return resume(run, error);
    for (size_t i = 0; i < COUNT_OF(RUN_FILES); i++)
        if (path_exists(run_file(run, RUN_FILES[i]).text))
            return bad_input(error,
                             "%s holds %s but no run.json, so it is not this run's; choose another folder",
                             folder, RUN_FILES[i]);
    return record_write(run, error);
}

Run *run_open(const json_t *settings, const Dataset *data, const char *folder, Error *error) {
    Run *run = allocate(1, sizeof *run);
    run->settings = json_deep_copy(settings);
    run->data = data;
    if (create(run, error) && (!folder || adopt_folder(run, folder, error)))
        return run;
    run_close(run);
    return NULL;
}

void run_close(Run *run) {
    if (!run)
        return;
    for (int i = 0; run->buffers && i < backend_facts(run_backend(run))->lanes; i++) {
        free(run->buffers[i].pixels);
        free(run->buffers[i].values);
        free(run->buffers[i].labels);
        scorer_destroy(run->buffers[i].scorer);
    }
    for (int split = 0; split < SPLIT_COUNT; split++)
        free(run->subsets[split].indices);
    free(run->buffers);
    free(run->guesses);
    free(run->order);
    metrics_free(&run->metrics);
    learner_destroy(&run->learner);
    json_decref(run->settings);
    free(run);
}
