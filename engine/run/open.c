/* Creating a run, and finding where a stored one left off. */
#include "run/state.h"

#include "base/memory.h"
#include "base/random.h"

#include <stdlib.h>
#include <string.h>

static const char *const RUN_FILES[] = {
    "metrics.csv",         "batches.csv",   "weights.safetensors", "checkpoint.safetensors",
    "reconstructions.csv", "generated.csv", "latent.csv",          "confusion.csv",
    "filters.csv",         "rule.lua",
};

/* The clock counts every epoch as long as the longest task's. */
static bool set_clock(Run *run, Error *error) {
    const Subset *train = &run->subsets[SPLIT_TRAIN];
    const int epochs = (int)setting_integer(run->settings, "epochs");
    const int asked = (int)setting_integer(run->settings, "batch");
    int longest = run->tasks.count ? 0 : train->count;
    for (int task = 1; task <= run->tasks.count; task++) {
        int images = 0;
        for (int i = 0; i < train->count; i++)
            images += run->tasks.classes[subset_class(train, i)].task == task;
        if (images == 0 && epochs > 0)
            return bad_input(error, "task %d has no training images", task);
        longest = images > longest ? images : longest;
    }
    run->batch = train->count > 0 && train->count < asked ? train->count : asked;
    longest = train_images_used(run, longest);
    run->learner.clock =
        (Clock){.epochs = epochs, .batches = (int)(((long long)longest + run->batch - 1) / run->batch)};
    return true;
}

/* Kernel sets round differently, so a stored run goes on with its own if it can. */
static bool create_learner(Run *run, const json_t *record, Error *error) {
    const char *stored = json_string_value(json_object_get(record, "kernels"));
    const char *latest = stored && strrchr(stored, ' ') ? strrchr(stored, ' ') + 1 : stored;
    json_auto_t *asked = json_incref(json_object_get(run->settings, "kernels"));
    if (stored && setting_is(run->settings, "kernels", "auto") && backend_has_kernels(latest))
        json_object_set_new(run->settings, "kernels", json_string(latest));
    const bool created = learner_create(&run->learner, run->batch, error);
    json_object_set(run->settings, "kernels", asked);
    if (!created)
        return false;
    const char *now = backend_facts(run_backend(run))->kernels;
    if (stored && strcmp(latest, now) != 0)
        snprintf(run->kernels, sizeof run->kernels, "%.100s, %s", stored, now);
    else
        snprintf(run->kernels, sizeof run->kernels, "%s", stored ? stored : now);
    return true;
}

static void create_buffers(Run *run) {
    const int images = run->plan.train_images;
    run->order = allocate(images, sizeof(int));
    run->fixed_order = allocate(images, sizeof(int));
    Random random = random_stream(0, RANDOM_SHUFFLE, 0, 0);
    random_order(&random, run->fixed_order, images);
    run->guesses = allocate(run->batch, sizeof(int));
    if (setting_is(run->settings, "fill", "mean"))
        run->mean_image = subset_mean(run, &run->subsets[SPLIT_TRAIN], -1);
    const BackendFacts *facts = backend_facts(run_backend(run));
    const size_t pixels = facts->capacity * shape_size(run->data->shape);
    size_t largest = 0;
    for (int l = 1; l <= run->plan.layers; l++)
        largest = largest > shape_size(run_shape(run, l)) ? largest : shape_size(run_shape(run, l));
    run->buffers = allocate(facts->lanes, sizeof(Buffers));
    for (int i = 0; i < facts->lanes; i++)
        run->buffers[i] = (Buffers){
            allocate(pixels, 1),
            allocate(pixels, 1),
            allocate(pixels, sizeof(float)),
            allocate(facts->capacity, sizeof(Pick)),
            scorer_create(run_backend(run), run->data->shape, run->plan.reconstructs ? run->plan.layers : 1),
            allocate((size_t)facts->capacity * (run->plan.layers + 1), sizeof(Score)),
            allocate(facts->capacity * largest, sizeof(float)),
            settles_images(run->settings) ? settler_create(&run->learner.lanes[i]) : NULL,
            allocate((size_t)facts->capacity * (run->plan.layers + 1), sizeof(Settled))};
}

bool run_has_id(const Run *run, const char *id) {
    return strcmp(id, run->plan.id.hex) == 0 || strcmp(id, run->plan.released_id.hex) == 0;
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

/* A run from before these two files existed gets them now. */
static bool add_missing_files(Run *run, Error *error) {
    const Path prefix = run_file(run, "");
    return (path_exists(run_file(run, "confusion.csv").text) || confusion_write(run, prefix.text, error)) &&
           (path_exists(run_file(run, "filters.csv").text) || filters_write(run, prefix.text, error));
}

static bool reopen_finished(Run *run, const json_t *record, Error *error) {
    run->outcome = record_outcome(record);
    run->epochs_done = (int)setting_integer(record, "epochs_done");
    return run_read_metrics(run_file(run, "metrics.csv").text, &run->metrics, error) &&
           (run->outcome == OUTCOME_DIVERGED ||
            (network_load(&run->learner.network, run_file(run, "weights.safetensors").text, error) &&
             add_missing_files(run, error)));
}

static bool resume(Run *run, const json_t *record, Error *error) {
    if (record_outcome(record) != OUTCOME_RUNNING)
        return reopen_finished(run, record, error);
    const Path checkpoint = run_file(run, "checkpoint.safetensors");
    return !path_exists(checkpoint.text) || checkpoint_read(run, checkpoint.text, error);
}

/* `record` stays NULL if the folder is free. */
static bool find_record(Run *run, json_t **record, Error *error) {
    if (!path_exists(run_file(run, "run.json").text)) {
        for (size_t i = 0; i < COUNT_OF(RUN_FILES); i++)
            if (path_exists(run_file(run, RUN_FILES[i]).text))
                return bad_input(
                    error, "%s holds %s but no run.json, so it is not this run's; choose another folder",
                    run->folder.text, RUN_FILES[i]);
        return true;
    }
    *record = run_read_record(run->folder.text, error);
    return *record && (run_has_id(run, setting_text(*record, "id")) || refuse_other_run(run, *record, error));
}

static bool create(Run *run, Error *error) {
    const bool stored = run->folder.text[0];
    json_auto_t *record = NULL;
    if (!config_fit(run->settings, run->data, &run->learner, &run->plan, error) ||
        !subsets_create(run, error) || !set_clock(run, error) ||
        (stored && !find_record(run, &record, error)) || !create_learner(run, record, error))
        return false;
    feed_share_images(run);
    create_buffers(run);
    if (!stored)
        return true;
    if (!(record ? resume(run, record, error)
                 : folder_create(run->folder.text, error) && record_write(run, error)))
        return false;
    const char *source = run->learner.rule->source;
    const Path copy = run_file(run, "rule.lua");
    return !source || path_exists(copy.text) || file_write(copy.text, source, strlen(source), error);
}

Run *run_open(const json_t *settings, const Dataset *data, const char *folder, Error *error) {
    Run *run = allocate(1, sizeof *run);
    run->settings = json_deep_copy(settings);
    run->data = data;
    snprintf(run->folder.text, sizeof run->folder.text, "%s", folder ? folder : "");
    if (create(run, error))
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
        free(run->buffers[i].known);
        free(run->buffers[i].layer);
        free(run->buffers[i].settled);
        free(run->buffers[i].picks);
        free(run->buffers[i].scores);
    }
    subsets_destroy(run);
    array_file_free(&run->best.weights);
    free(run->mean_image);
    free(run->fixed_order);
    metrics_free(&run->batch_metrics);
    free(run->buffers);
    free(run->guesses);
    free(run->order);
    metrics_free(&run->metrics);
    learner_destroy(&run->learner);
    json_decref(run->settings);
    free(run);
}
