/* Creating a run, and finding where a stored one left off. */
#include "run/state.h"

#include "base/memory.h"
#include "base/random.h"

#include <stdlib.h>
#include <string.h>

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
            allocate((size_t)facts->capacity * (run->plan.layers + 1), sizeof(Settled)),
            run->learner.fills ? lane_tensor(&run->learner.lanes[i], 1) : NULL};
}

static bool create_network(Run *run, const json_t *record, Error *error) {
    if (!create_learner(run, record, error))
        return false;
    feed_share_images(run);
    create_buffers(run);
    return true;
}

static bool reopen_finished(Run *run, const json_t *record, Error *error) {
    run->outcome = record_outcome(record);
    run->epochs_done = (int)setting_integer(record, "epochs_done");
    run->final_epoch = (int)json_integer_value(json_object_get(record, "final_epoch"));
    run->diverged_in = (int)json_integer_value(json_object_get(record, "diverged_in"));
    if (!run_read_metrics(run_file(run, METRICS_FILE).text, &run->metrics, error))
        return false;
    checkpoint_retire(run); /* a kill may have come just before that */
    if (run->outcome == OUTCOME_DIVERGED)
        return true;
    run->learner.clock.epoch = run_weights_epoch(run);
    return learner_refresh(&run->learner, error) &&
           network_load(&run->learner.network, run_file(run, WEIGHTS_FILE).text, error) &&
           run_files_add_missing(run, AT_END, error);
}

static bool resume(Run *run, const json_t *record, Error *error) {
    if (record_outcome(record) != OUTCOME_RUNNING)
        return reopen_finished(run, record, error);
    const Path checkpoint = run_file(run, CHECKPOINT_FILE);
    return !path_exists(checkpoint.text) || checkpoint_read(run, checkpoint.text, record, error);
}

static bool start(Run *run, Error *error) {
    return folder_create(run->folder.text, error) &&
           record_write(run, run_file(run, RECORD_FILE).text, error);
}

/* The shorter run's last files go only when the record no longer claims them. */
static bool go_on_from(Run *run, const char *shorter, const json_t *record, Error *error) {
    const Path source = longer_source(shorter);
    if (path_exists(source.text) && !checkpoint_read(run, source.text, record, error))
        return false;
    run->storing.behind = true;
    if (!run_store(run, error))
        return false;
    run_files_remove(run, AFTER_TRAINING | AT_END);
    return true;
}

static bool check_folder_is_free(const Run *run, Error *error) {
    for (const RunFile *file = run_files; file->name; file++)
        if (path_exists(run_file(run, file->name).text))
            return bad_input(error,
                             "%s holds %s but no run.json, so it is not this run's; choose another folder",
                             run->folder.text, file->name);
    return true;
}

/* A study finds a run by its folder's name, which starts with its id. */
static bool is_in_a_store(const Run *run, const json_t *record) {
    enum { DIGITS = 16 };
    char *whole = realpath(run->folder.text, NULL);
    const bool named_by_id =
        whole && strncmp(strrchr(whole, '/') + 1, setting_text(record, "id"), DIGITS) == 0;
    free(whole);
    return named_by_id;
}

/* For a folder that holds another id. */
static bool check_replaceable(const Run *run, const json_t *record, Error *error) {
    const char *folder = run->folder.text;
    const bool longer = longer_is_asked(run, record);
    Error why;
    if (longer && is_in_a_store(run, record))
        bad_input(&why, "it belongs to a study, whose epochs you can raise instead");
    else if (longer ? longer_check(run, folder, record, &why)
                    : record_explain_difference(run, folder, record, &why))
        return true;
    return bad_input(error, "%s holds a different run%s: %s; choose another folder", folder,
                     longer ? ", of fewer epochs, from which this one cannot go on" : "", why.message);
}

static bool open_folder(Run *run, const char *shorter, Error *error) {
    const bool exists = path_exists(run_file(run, RECORD_FILE).text);
    const char *source = exists ? run->folder.text : shorter;
    if (!exists && !check_folder_is_free(run, error))
        return false;
    json_auto_t *record = source ? run_read_record(source, error) : NULL;
    if (source && !record)
        return false;
    const bool goes_on = record && !(exists && plan_has_id(&run->plan, setting_text(record, "id")));
    if (record && !goes_on && !setting_is(record, "id", run->plan.id.hex))
        run->plan.id = run->plan.released_id; /* the run keeps the name under which it is stored */
    if (goes_on && exists && !check_replaceable(run, record, error))
        return false;
    if (goes_on && !exists &&
        !placed(longer_check(run, shorter, record, error), error, "cannot go on from %s", shorter))
        return false;
    if (!create_network(run, record, error) || (!exists && !start(run, error)))
        return false;
    if (record && !(goes_on ? go_on_from(run, source, record, error) : resume(run, record, error)))
        return false;
    return run_files_add_missing(run, AT_START, error);
}

static bool create(Run *run, const char *shorter, Error *error) {
    return config_fit(run->settings, run->data, &run->learner, &run->plan, error) &&
           subsets_create(run, error) && set_clock(run, error) &&
           (run->folder.text[0] ? open_folder(run, shorter, error) : create_network(run, NULL, error));
}

Run *run_open_after(const json_t *settings, const Dataset *data, const char *folder, const char *shorter,
                    Error *error) {
    Run *run = allocate(1, sizeof *run);
    run->settings = json_deep_copy(settings);
    run->data = data;
    snprintf(run->folder.text, sizeof run->folder.text, "%s", folder ? folder : "");
    if (create(run, shorter, error))
        return run;
    run_close(run);
    return NULL;
}

Run *run_open(const json_t *settings, const Dataset *data, const char *folder, Error *error) {
    return run_open_after(settings, data, folder, NULL, error);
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
