/* Weights files, and checkpoints: the same with the optimizer's moments and the run's position. */
#include "run/state.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool all_finite(const ArrayFile *file) {
    bool finite = true;
    for (const NamedArray *array = file->arrays; array < file->arrays + file->count; array++)
        for (size_t i = 0; i < array->count; i++)
            finite &= isfinite(array->values[i]) != 0;
    return finite;
}

bool run_save_weights(const Run *run, const char *path, Error *error) {
    ArrayFile file = {0};
    network_export(&run->learner.network, false, &file);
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
    char *text = json_dumps(position, JSON_COMPACT);
    json_t *string = json_string(text);
    free(text);
    free(metrics);
    return string;
}

bool checkpoint_write(Run *run, Error *error) {
    ArrayFile file = {0};
    bool written = true;
    network_export(&run->learner.network, true, &file);
    if (!all_finite(&file)) {
        run->outcome = OUTCOME_DIVERGED;
    } else if (run->folder.text[0] && run->outcome == OUTCOME_RUNNING) {
        file.metadata = json_pack("{so}", "position", position_text(run));
        written = array_file_write(&file, run_file(run, "checkpoint.safetensors").text, error);
    }
    array_file_free(&file);
    return written;
}

static bool restore(Run *run, const ArrayFile *file, Error *error) {
    const char *text = json_string_value(json_object_get(file->metadata, "position")), *id, *metrics;
    json_auto_t *position = text ? json_loads(text, 0, NULL) : NULL;
    Tally *tally = &run->tally;
    int format;
    json_int_t updates;
    if (!position || json_unpack(position, "{si ss si si si sF sF sI sF sF ss}", "format", &format, "id", &id,
                                 "epochs_done", &run->epochs_done, "batches_done", &tally->batches_done,
                                 "correct", &tally->correct, "epoch_seconds", &tally->seconds, "operations",
                                 &tally->operations, "updates", &updates, "seconds", &run->seconds,
                                 "train_seconds", &run->train_seconds, "metrics", &metrics) != 0)
        return bad_input(error, "it does not say where the run was");
    if (format != RUN_FORMAT || strcmp(id, run->plan.id.hex) != 0)
        return bad_input(error, "it belongs to a different run");
    const Clock *clock = &run->learner.clock;
    if (run->epochs_done < 0 || run->epochs_done >= clock->epochs || tally->batches_done < 0 ||
        tally->batches_done > clock->batches || updates < 0)
        return bad_input(error, "its position is outside the run");
    run->learner.clock.updates = updates;
    return metrics_parse(&run->metrics, metrics, error) &&
           network_import(&run->learner.network, true, file, error);
}

bool checkpoint_read(Run *run, const char *path, Error *error) {
    ArrayFile file = {0};
    if (!array_file_read(&file, path, error))
        return false;
    const bool restored = restore(run, &file, error);
    if (!restored)
        error_place(error, "%s", path);
    array_file_free(&file);
    return restored;
}
