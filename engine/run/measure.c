/* The pass over a split's images that measuring takes, and what it says of the run's outcome. */
#include "run/measure.h"

#include "base/memory.h"
#include "run/pca.h"

#include <stdlib.h>

static void read_codes(const Readings *readings, Lane *lane) {
    const Run *run = readings->run;
    const size_t units = shape_size(run_shape(run, run->plan.layers));
    float *code = host_of(run, lane);
    tensor_read(&lane->slice, lane->y[run->plan.layers], code);
    for (int n = 0; n < lane->slice.samples; n++, code += units)
        for (size_t unit = 0; unit < units; unit++)
            readings->codes[lane->slice.first + n] += (double)(unit + 1) * code[unit];
}

static void read_slice(void *context, const Slice *slice) {
    const Readings *readings = context;
    const Run *run = readings->run;
    Lane *lane = learner_lane(&run->learner, slice);
    (readings->cued ? feed_cues : feed_measured)(run, lane, readings->split, readings->positions);
    lane->guesses = readings->guesses + slice->first;
    learner_readout(lane);
    lane->guesses = NULL;
    (run->plan.classifies ? read_answers : read_codes)(readings, lane);
    if (slice->first < readings->scored)
        read_reconstructions(readings, lane);
}

static Readings take_readings(Run *run, Split split, const int *positions, int count, int scored) {
    const size_t by_layer = (size_t)scored * (run->plan.layers + 1);
    Readings readings = {run,
                         split,
                         positions,
                         count,
                         .cued = scored > 0,
                         .guesses = allocate(count, sizeof(int)),
                         .answers = allocate(count, sizeof(Answer)),
                         .codes = allocate(count, sizeof(double)),
                         .scored = scored,
                         .scores = allocate(by_layer, sizeof(Score)),
                         .grey = allocate(scored, sizeof(Score)),
                         .settled = allocate(by_layer, sizeof(Settled))};
    for_images(run, count, read_slice, &readings);
    return readings;
}

static void readings_free(Readings *readings) {
    free(readings->guesses);
    free(readings->answers);
    free(readings->codes);
    free(readings->scores);
    free(readings->grey);
    free(readings->settled);
    free(readings->generated_settled);
}

/* False if a value is not finite. */
static bool add_rows(const Readings *readings, bool at_the_end, Metrics *metrics) {
    const Run *run = readings->run;
    Metrics wanted = {0};
    bool finite = true;
    for (const MetricKind *const *table = metric_tables; *table; table++)
        metrics_list(*table, run->settings, &run->plan, readings->split, &wanted);
    for (int i = 0; i < wanted.count; i++) {
        const Metric *row = &wanted.rows[i];
        MetricPlace at = {run->settings, &run->plan, row->split, row->layer};
        const MetricKind *kind = metric_find(row->name, &at.number);
        if (!kind->value || kind->at_the_end != at_the_end)
            continue;
        const double value = kind->value(readings, &at);
        if (isnan(value) && kind->may_be_void)
            continue;
        metrics_add(metrics, run->epochs_done, row->split, row->name, row->layer, value);
        finite &= isfinite(value) != 0;
    }
    metrics_free(&wanted);
    return finite;
}

static Outcome outcome_of(const Readings *readings) {
    const Subset *subset = &readings->run->subsets[readings->split];
    bool one_guess = true, all_right = true, one_code = subset->count > 1;
    for (int i = 0; i < subset->count; i++) {
        if (subset->guesses[i] == NO_GUESS)
            return OUTCOME_DIVERGED;
        one_guess &= subset->guesses[i] == subset->guesses[0];
        all_right &= subset->guesses[i] == subset->labels[i];
        one_code &= readings->codes[i] == readings->codes[0];
    }
    if (mean_loss(readings, NULL) > EXPLODED_LOSS)
        return OUTCOME_DIVERGED;
    const bool collapsed = readings->run->plan.classifies ? one_guess && !all_right : one_code;
    return collapsed ? OUTCOME_COLLAPSED : OUTCOME_DONE;
}

int images_to_reconstruct(const Run *run, int images, long long preview) {
    if (!scores_images(run->settings, &run->plan))
        return 0;
    const long long limit = setting_integer(run->settings, "reconstruct_limit");
    images = limit > 0 && limit < images ? (int)limit : images;
    return preview > 0 && preview < images ? (int)preview : images;
}

Outcome measure(Run *run, Split split, long long preview, Metrics *metrics) {
    Subset *subset = &run->subsets[split];
    if (subset->count == 0)
        return OUTCOME_DONE;
    const int scored = images_to_reconstruct(run, subset->count, preview), rows_before = metrics->count;
    int *order = subset_fair_order(run, subset, scored);
    Readings readings = take_readings(run, split, order, subset->count, scored);
    read_generated(&readings);
    for (int i = 0; i < subset->count; i++)
        subset->guesses[position_at(order, i)] = readings.guesses[i];
    subset->guessed = true;
    const Outcome outcome = add_rows(&readings, false, metrics) ? outcome_of(&readings) : OUTCOME_DIVERGED;
    if (outcome == OUTCOME_DIVERGED)
        metrics->count = rows_before;
    readings_free(&readings);
    free(order);
    return outcome;
}

Outcome measure_held_out(Run *run, long long preview, Metrics *metrics) {
    const Outcome on_validation = measure(run, SPLIT_VALIDATION, preview, metrics);
    if (on_validation == OUTCOME_DIVERGED || run_images(run, SPLIT_TEST) == 0)
        return on_validation;
    return measure(run, SPLIT_TEST, preview, metrics);
}

int images_to_recall(const Run *run) {
    return (int)fmin((double)setting_integer(run->settings, "recall"), run->plan.train_images);
}

static void measure_recall(Run *run, Metrics *metrics) {
    const int count = images_to_recall(run), rows_before = metrics->count;
    if (count == 0)
        return;
    Readings readings = take_readings(run, SPLIT_TRAIN, NULL, count, count);
    if (!add_rows(&readings, true, metrics))
        metrics->count = rows_before;
    readings_free(&readings);
}

void measure_at_the_end(Run *run, Metrics *metrics) {
    measure_recall(run, metrics);
    Pca pca = pca_fit(run);
    for (Split split = SPLIT_VALIDATION; pca.components && split <= SPLIT_TEST; split++)
        if (images_to_reconstruct(run, run_images(run, split), 0) > 0)
            metrics_add(metrics, run->epochs_done, split, "mse_pca", 0, pca_mse(&pca, run, split));
    fit_linear_probes(run, &pca, metrics);
    pca_free(&pca);
}

static bool check_recall(const Learner *learner, const RunPlan *plan, Error *error) {
    if (setting_integer(learner->settings, "recall") == 0)
        return true;
    if (plan->train_images == 0)
        return bad_input(error, "recall needs training images, and the data has none");
    return plan->reconstructs || infers_image(learner->settings) ||
           bad_input(error, "recall needs reconstructions, and rule %s makes none", learner->rule->name);
}

bool measuring_plan(const Learner *learner, const Dataset *data, RunPlan *plan, Error *error) {
    const json_t *settings = learner->settings;
    Tasks tasks;
    if (!tasks_parse(settings, &tasks, error))
        return false;
    plan->classes = tasks.count ? tasks.outputs : data->classes;
    if (setting_has_word(settings, "skip", "test")) {
        if (plan->validation_images == 0 && setting_integer(settings, "recall") == 0)
            return bad_input(error,
                             "skip = test leaves nothing to measure; hold images out with validation = N");
        plan->test_images = 0;
    }
    plan->bytes = linear_probe_bytes(learner, plan);
    return probes_check(learner, error) && inference_check(learner, error) &&
           linear_probe_check(learner, plan, error) && pca_check(learner, plan, error) &&
           check_recall(learner, plan, error);
}

double measure_training_loss(Run *run) {
    const int images = run->plan.train_images;
    const double tenth =
        fmin(fmax(images / 10.0, 100), PROBED_IMAGES); /* so that a short epoch pays little */
    Readings readings = take_readings(run, SPLIT_TRAIN, run->fixed_order, (int)fmin(images, tenth), 0);
    const double loss = mean_loss(&readings, NULL);
    readings_free(&readings);
    return loss;
}

void run_classes(Run *run, Split split, int count, int *labels, int *guesses) {
    const Subset *subset = &run->subsets[split];
    if (labels)
        memcpy(labels, subset->labels, count * sizeof(int));
    if (!guesses || count == 0)
        return;
    Readings fresh = subset->guessed ? (Readings){0} : take_readings(run, split, NULL, count, 0);
    memcpy(guesses, subset->guessed ? subset->guesses : fresh.guesses, count * sizeof(int));
    readings_free(&fresh);
}
