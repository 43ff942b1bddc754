/* Weights files, and checkpoints: the same with the optimizer's moments and the run's position. */
#include "run/state.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Far beyond any matrix that a healthy run learns: the root mean square of its entries. */
static const double EXPLODED_WEIGHTS = 1e3;

/* Before the names of the best epoch's weights. No name that a rule gives has a slash. */
static const char BEST[] = "best/";

static bool has_exploded(const NamedArray *array) {
    enum { PARTS = 8 }; /* sums that can go side by side */
    double parts[PARTS] = {0}, squares = 0;
    for (size_t i = 0; i < array->count; i++)
        parts[i % PARTS] += (double)array->values[i] * array->values[i];
    for (int i = 0; i < PARTS; i++)
        squares += parts[i];
    /* A rule's state or parameter for a map has three axes, and may well count batches. */
    const bool is_moment = strstr(array->name, ".m");
    const bool is_matrix = (array->rank == 2 || array->rank == 4) && !is_moment;
    return !isfinite(squares) || (is_matrix && sqrt(squares / (double)array->count) > EXPLODED_WEIGHTS);
}

void run_export_weights(const Run *run, ArrayFile *file) {
    network_export(&run->learner.network, false, file);
}

bool run_save_weights(const Run *run, const char *path, Error *error) {
    ArrayFile file = {0};
    run_export_weights(run, &file);
    const bool written = array_file_write(&file, path, error);
    array_file_free(&file);
    return written;
}

static json_t *position_text(const Run *run) {
    char *metrics = metrics_text(&run->metrics);
    json_auto_t *position =
        json_pack("{si ss si si si sf sf sI sf sf ss}", "format", RUN_FORMAT, "id", run->plan.id.hex,
                  "epochs_done", run->epochs_done, "batches_done", run->tally.batches_done, "correct",
                  run->tally.correct, "epoch_seconds", run->tally.seconds, "operations",
                  run->tally.operations, "updates", (json_int_t)run->learner.clock.updates, "seconds",
                  run->seconds, "train_seconds", run->train_seconds, "metrics", metrics);
    char *batch_metrics = metrics_text(&run->batch_metrics);
    json_object_update_new(position,
                           json_pack("{sI ss si sf sf}", "earlier_batches", (json_int_t)run->earlier_batches,
                                     "batch_metrics", batch_metrics, "best_epoch", run->best.epoch,
                                     "best_score", run->best.score, "core_seconds", run->core_seconds));
    free(batch_metrics);
    char *text = json_dumps(position, JSON_COMPACT);
    json_t *string = json_string(text);
    free(text);
    free(metrics);
    return string;
}

static void add_best_weights(const Run *run, ArrayFile *file) {
    for (const NamedArray *array = run->best.weights.arrays;
         array && array < run->best.weights.arrays + run->best.weights.count; array++) {
        char name[sizeof BEST + sizeof array->name];
        snprintf(name, sizeof name, "%s%s", BEST, array->name);
        memcpy(array_file_add(file, name, array->rank, array->sizes), array->values,
               array->count * sizeof(float));
    }
}

bool weights_have_exploded(const Run *run) {
    ArrayFile file = {0};
    bool exploded = false;
    network_export(&run->learner.network, true, &file);
    for (int i = 0; i < file.count; i++)
        exploded |= has_exploded(&file.arrays[i]);
    array_file_free(&file);
    return exploded;
}

bool checkpoint_write(const Run *run, Error *error) {
    if (!run->folder.text[0])
        return true;
    if (run->keeper && !run->keeper(run->observer_context, error))
        return false;
    ArrayFile file = {.metadata = json_pack("{so}", "position", position_text(run))};
    network_export(&run->learner.network, true, &file);
    add_best_weights(run, &file);
    const bool written = array_file_write(&file, run_file(run, CHECKPOINT_FILE).text, error);
    array_file_free(&file);
    return written;
}

bool checkpoint_write_last(const Run *run, Error *error) {
    Run timeless = *run;
    timeless.seconds = timeless.train_seconds = timeless.core_seconds = 0;
    if (!setting_has_word(run->settings, "probes", "cost"))
        timeless.tally.seconds = timeless.tally.operations = 0;
    return checkpoint_write(&timeless, error);
}

void checkpoint_retire(const Run *run) {
    const Path checkpoint = run_file(run, CHECKPOINT_FILE);
    const bool diverged = run->outcome == OUTCOME_DIVERGED || run->diverged_in;
    if (!diverged && config_can_be_longer(run->settings, &(Error){0}))
        rename(checkpoint.text, run_file(run, CONTINUATION_FILE).text);
    unlink(checkpoint.text);
}

/* A record without processor time has the wall time, by which it is estimated. */
static double recorded_core_seconds(const json_t *record) {
    const json_t *measured = json_object_get(record, "core_seconds");
    return measured ? json_number_value(measured)
                    : json_number_value(json_object_get(record, "train_seconds")) *
                          json_number_value(json_object_get(record, "threads"));
}

static bool restore(Run *run, ArrayFile *file, const json_t *record, Error *error) {
    const char *text = json_string_value(json_object_get(file->metadata, "position")), *id, *metrics;
    json_auto_t *position = text ? json_loads(text, 0, NULL) : NULL;
    Tally *tally = &run->tally;
    int format;
    json_int_t updates, earlier_batches = 0;
    const char *batch_metrics = NULL;
    if (!position ||
        json_unpack(position, "{si ss si si si sF sF sI sF sF ss s?I s?s s?i s?F s?F}", "format", &format,
                    "id", &id, "epochs_done", &run->epochs_done, "batches_done", &tally->batches_done,
                    "correct", &tally->correct, "epoch_seconds", &tally->seconds, "operations",
                    &tally->operations, "updates", &updates, "seconds", &run->seconds, "train_seconds",
                    &run->train_seconds, "metrics", &metrics, "earlier_batches", &earlier_batches,
                    "batch_metrics", &batch_metrics, "best_epoch", &run->best.epoch, "best_score",
                    &run->best.score, "core_seconds", &run->core_seconds) != 0)
        return bad_input(error, "it does not say where the run was");
    if (format != RUN_FORMAT || !(plan_has_id(&run->plan, id) || setting_is(record, "id", id)))
        return bad_input(error, "it belongs to a different run");
    const Clock *clock = &run->learner.clock;
    if (run->epochs_done < 0 || run->epochs_done >= clock->epochs || tally->batches_done < 0 ||
        tally->batches_done > clock->batches || updates < 0)
        return bad_input(error, "its position is outside the run");
    run->learner.clock.updates = updates;
    run->earlier_batches = earlier_batches;
    run->seconds = fmax(run->seconds, json_number_value(json_object_get(record, "seconds")));
    run->train_seconds =
        fmax(run->train_seconds, json_number_value(json_object_get(record, "train_seconds")));
    run->core_seconds = fmax(run->core_seconds, recorded_core_seconds(record));
    array_file_move(file, BEST, &run->best.weights);
    return metrics_parse(&run->metrics, metrics, error) &&
           (!batch_metrics || metrics_parse(&run->batch_metrics, batch_metrics, error)) &&
           network_import(&run->learner.network, true, file, error);
}

bool checkpoint_read(Run *run, const char *path, const json_t *record, Error *error) {
    ArrayFile file = {0};
    if (!array_file_read(&file, path, error))
        return false;
    const bool restored = restore(run, &file, record, error);
    if (!restored)
        error_place(error, "%s", path);
    array_file_free(&file);
    return restored;
}
