/* Accuracy, loss and reconstruction metrics on a split. Images are scored apart and summed in order. */
#include "run/state.h"

#include "base/memory.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Outputs a thousand times their targets are as surely lost as infinite ones. */
static const double EXPLODED_LOSS = 1e6;
static const char TASK_ACCURACY[] = "accuracy_task";

typedef struct {
    Run *run;
    Split split;
    const int *positions;
    int count, scored;
    int *guesses;
    double *losses;
    Score *scores;    /* [layer, image]; layer 0 has the all-black floor */
    Settled *settled; /* likewise */
} Measuring;

static Score *scores_of(const Measuring *job, int layer) {
    return job->scores + (size_t)layer * job->scored;
}

/* Layer 1 is the input itself, which is worth scoring once it has had holes. */
static bool is_scored(const json_t *settings, const RunPlan *plan, int l) {
    return l == 1 ? hides_pixels(settings) : plan->reconstructs && l >= plan->reconstructs;
}

/* Reconstructions are scored against the clean image, whatever the network was shown. */
static void score_slice(const Measuring *job, Lane *lane) {
    const Run *run = job->run;
    const Buffers *buffers = &run->buffers[lane->slice.lane];
    Slice scored = lane->slice;
    if (scored.samples > job->scored - scored.first)
        scored.samples = job->scored - scored.first;
    for (int l = 1; l <= run->plan.layers; l++)
        if (is_scored(run->settings, &run->plan, l))
            scorer_add(&scored, buffers->scorer, infer_from_layer(run, lane, l));
    scorer_finish(&scored, buffers->scorer, &run->subsets[job->split].album,
                  pick_images(run, &scored, job->split, job->positions), buffers->scores);
    for (int l = 0, row = 0; l <= run->plan.layers; l++)
        if (l == 0 || is_scored(run->settings, &run->plan, l)) {
            memcpy(scores_of(job, l) + scored.first, buffers->scores + row++ * scored.samples,
                   scored.samples * sizeof(Score));
            memcpy(job->settled + (size_t)l * job->scored + scored.first, settled_at(run, lane, l),
                   scored.samples * sizeof(Settled));
        }
}

static void find_losses(const Measuring *job, Lane *lane) {
    const Run *run = job->run;
    const int units = (int)shape_size(run_shape(run, run->plan.layers));
    const bool cross_entropy = setting_is(run->settings, "output", "softmax");
    tensor_read(&lane->slice, lane->y[run->plan.layers], host_of(run, lane));
    for (int n = 0, image = lane->slice.first; n < lane->slice.samples; n++, image++) {
        const float *outputs = host_of(run, lane) + (size_t)n * units;
        const int label = run->subsets[job->split].labels[position_at(job->positions, image)];
        double squares = 0;
        for (int unit = 0; unit < units; unit++) {
            const double error = (double)outputs[unit] - (unit == label);
            squares += error * error / 2;
        }
        /* Probabilities that have settled may be anything, and an explosion must still show. */
        job->losses[image] =
            cross_entropy && squares <= EXPLODED_LOSS ? log(1.0 / fmaxf(outputs[label], FLT_MIN)) : squares;
    }
}

static void measure_slice(void *context, const Slice *slice) {
    const Measuring *job = context;
    const Run *run = job->run;
    Lane *lane = learner_lane(&run->learner, slice);
    feed_measured(run, lane, job->split, job->positions);
    lane->guesses = job->guesses + slice->first;
    learner_readout(lane);
    lane->guesses = NULL;
    if (run->plan.classifies)
        find_losses(job, lane);
    if (slice->first < job->scored)
        score_slice(job, lane);
}

static double mean_loss(const Measuring *job) {
    double total = 0;
    for (int i = 0; i < job->count; i++)
        total += job->losses[i];
    return total / job->count;
}

/* On one task's images, or on all for 0. */
static double accuracy(const Measuring *job, int task) {
    const Subset *subset = &job->run->subsets[job->split];
    int correct = 0, count = 0;
    for (int i = 0; i < job->count; i++)
        if (!task || job->run->tasks.classes[subset_class(subset, i)].task == task) {
            correct += subset->guesses[i] == subset->labels[i];
            count++;
        }
    return count ? 100.0 * correct / count : NAN;
}

/* The mean over groups of images of each group's PSNR. */
static double mean_psnr(const Score *scores, int count, Scale scale, long long group) {
    double total = 0;
    int groups = 0;
    for (int i = 0; i < count; groups++) {
        double pooled = 0;
        int members = 0;
        for (; members < group && i < count; members++)
            pooled += scores[i++].squared_error[scale];
        total += psnr(pooled / members);
    }
    return total / groups;
}

static double mean_ssim(const Score *scores, int count, Scale scale) {
    double total = 0;
    for (int i = 0; i < count; i++)
        total += scores[i].ssim[scale];
    return total / count;
}

/* Pearson's, over every pixel of every image; 0 if either side is constant. */
static double correlation(const Score *images, const Score *scores, int count) {
    double x = 0, xx = 0, y = 0, yy = 0, xy = 0;
    for (int i = 0; i < count; i++) {
        x += images[i].mean / (double)count;
        xx += images[i].mean_square / (double)count;
        y += scores[i].mean / (double)count;
        yy += scores[i].mean_square / (double)count;
        xy += scores[i].mean_product / (double)count;
    }
    const double resolution = 1e-7;
    return xx - x * x <= resolution || yy - y * y <= resolution
               ? 0
               : (xy - x * y) / sqrt((xx - x * x) * (yy - y * y));
}

void measure_list(const json_t *settings, const RunPlan *plan, Split split, Metrics *metrics) {
    static const char *const by_layer[] = {"psnr",          "psnr_released",     "correlation",       "ssim",
                                           "ssim_released", "settle_iterations", "settle_unconverged"};
    Tasks tasks;
    Error unused;
    if (plan->classifies && tasks_parse(settings, &tasks, &unused)) {
        metrics_add(metrics, 0, split, "accuracy", 0, NAN);
        metrics_add(metrics, 0, split, "loss", 0, NAN);
        for (int task = 1; task <= tasks.count; task++) {
            char name[32];
            snprintf(name, sizeof name, "%s%d", TASK_ACCURACY, task);
            metrics_add(metrics, 0, split, name, 0, NAN);
        }
    }
    if (split == SPLIT_TEST && !setting_is(settings, "generate", "auto"))
        metrics_add(metrics, 0, split, "generated_psnr", 0, NAN);
    if (split == SPLIT_TEST && setting_is(settings, "generate", "settle")) {
        metrics_add(metrics, 0, split, "generated_iterations", 0, NAN);
        metrics_add(metrics, 0, split, "generated_unconverged", 0, NAN);
    }
    if (!plan->reconstructs && !hides_pixels(settings))
        return;
    metrics_add(metrics, 0, split, "psnr_black", 0, NAN);
    metrics_add(metrics, 0, split, "psnr_released_black", 0, NAN);
    for (int l = 1; l <= plan->layers; l++) {
        const bool settles = setting_is(settings, l == 1 ? "fill" : "reconstruct", "settle");
        for (size_t i = 0; is_scored(settings, plan, l) && i < COUNT_OF(by_layer); i++)
            if ((ssim_fits(plan->image) || !strstr(by_layer[i], "ssim")) &&
                (settles || !strstr(by_layer[i], "settle")))
                metrics_add(metrics, 0, split, by_layer[i], l, NAN);
    }
}

/* The mean count of iterations, or the percent of images that had not converged at the limit. */
static double settling_figure(const char *name, const Settled *settled, int count) {
    double total = 0;
    for (int i = 0; i < count; i++)
        total += strstr(name, "iterations") ? settled[i].iterations : 100 * !settled[i].converged;
    return total / count;
}

/* Each label's image against the mean of that class's, for the first labels that have any. */
static double generation_figure(const Measuring *job, const char *name) {
    enum { MOST_LABELS = 100 };
    const Run *run = job->run;
    const size_t size = shape_size(run->data->shape);
    const int count = label_count(run) < MOST_LABELS ? label_count(run) : MOST_LABELS;
    Settled settled[MOST_LABELS];
    uint8_t *images = generate_images(run, NULL, count, settled);
    double total = 0;
    int compared = 0;
    for (int label = 0; label < count; label++) {
        uint8_t *mean = subset_mean(run, &run->subsets[job->split], label);
        double squares = 0;
        for (size_t i = 0; mean && i < size; i++)
            squares += pow((images[label * size + i] - mean[i]) / 255.0, 2);
        total += mean ? psnr(squares / (double)size) : 0;
        compared += mean != NULL;
        free(mean);
    }
    free(images);
    return strstr(name, "psnr") ? total / fmax(compared, 1) : settling_figure(name, settled, count);
}

/* A name with "released" in it is on the authors' scale. */
static double value_of(const Measuring *job, const char *name, int layer) {
    const Scale scale = strstr(name, "released") ? SCALE_RELEASED : SCALE_PIXELS;
    if (strstr(name, "generated"))
        return generation_figure(job, name);
    if (strstr(name, "settle"))
        return settling_figure(name, job->settled + (size_t)layer * job->scored, job->scored);
    if (strstr(name, TASK_ACCURACY))
        return accuracy(job, (int)strtol(name + strlen(TASK_ACCURACY), NULL, 10));
    if (strstr(name, "accuracy"))
        return accuracy(job, 0);
    if (strstr(name, "loss"))
        return mean_loss(job);
    if (strstr(name, "psnr"))
        return mean_psnr(scores_of(job, layer), job->scored, scale,
                         scale == SCALE_RELEASED ? setting_integer(job->run->settings, "batch") : 1);
    if (strstr(name, "ssim"))
        return mean_ssim(scores_of(job, layer), job->scored, scale);
    return correlation(scores_of(job, 0), scores_of(job, layer), job->scored);
}

/* False if a value is not finite. A task that has no images here gets no row. */
static bool add_rows(const Measuring *job, Metrics *metrics) {
    const Run *run = job->run;
    Metrics wanted = {0};
    bool finite = true;
    measure_list(run->settings, &run->plan, job->split, &wanted);
    for (const Metric *row = wanted.rows; row < wanted.rows + wanted.count; row++) {
        const double value = value_of(job, row->name, row->layer);
        if (isnan(value) && strstr(row->name, TASK_ACCURACY))
            continue;
        metrics_add(metrics, run->epochs_done, job->split, row->name, row->layer, value);
        finite &= isfinite(value) != 0;
    }
    metrics_free(&wanted);
    return finite;
}

static Outcome outcome_of(const Measuring *job) {
    const int *labels = job->run->subsets[job->split].labels,
              *guesses = job->run->subsets[job->split].guesses;
    bool one_guess = true, all_right = true;
    for (int i = 0; i < job->count; i++) {
        if (guesses[i] == NO_GUESS)
            return OUTCOME_DIVERGED;
        one_guess &= guesses[i] == guesses[0];
        all_right &= guesses[i] == labels[i];
    }
    if (mean_loss(job) > EXPLODED_LOSS)
        return OUTCOME_DIVERGED;
    return job->run->plan.classifies && one_guess && !all_right ? OUTCOME_COLLAPSED : OUTCOME_DONE;
}

Outcome measure(Run *run, Split split, long long preview, Metrics *metrics) {
    Subset *subset = &run->subsets[split];
    const int count = subset->count, rows_before = metrics->count;
    if (count == 0)
        return OUTCOME_DONE;
    Measuring job = {run, split, NULL, count, .guesses = allocate(count, sizeof(int))};
    if (run->plan.reconstructs || hides_pixels(run->settings))
        job.scored = preview > 0 && preview < count ? (int)preview : count;
    job.losses = allocate(count, sizeof(double));
    job.scores = allocate((size_t)job.scored * (run->plan.layers + 1), sizeof(Score));
    job.settled = allocate((size_t)job.scored * (run->plan.layers + 1), sizeof(Settled));
    int *order = subset_fair_order(run, subset, job.scored);
    job.positions = order;
    for_images(run, count, measure_slice, &job);
    for (int i = 0; i < count; i++)
        subset->guesses[position_at(order, i)] = job.guesses[i];
    subset->guessed = true;
    const Outcome outcome = add_rows(&job, metrics) ? outcome_of(&job) : OUTCOME_DIVERGED;
    if (outcome == OUTCOME_DIVERGED)
        metrics->count = rows_before;
    free(order);
    free(job.guesses);
    free(job.losses);
    free(job.scores);
    free(job.settled);
    return outcome;
}

void run_measure(Run *run, Split split, Metrics *metrics) {
    if (measure(run, split, 0, metrics) != OUTCOME_DIVERGED)
        linear_probe(run, split, split, metrics);
}

/* Classifies some images, and returns their mean loss. `guesses` may be NULL. */
static double classify(Run *run, Split split, const int *positions, int count, int *guesses) {
    Measuring job = {run,
                     split,
                     positions,
                     count,
                     .guesses = guesses ? guesses : allocate(count, sizeof(int)),
                     .losses = allocate(count, sizeof(double))};
    for_images(run, count, measure_slice, &job);
    const double loss = mean_loss(&job);
    if (!guesses)
        free(job.guesses);
    free(job.losses);
    return loss;
}

double measure_training_loss(Run *run) {
    const int images = run->plan.train_images;
    const double tenth =
        fmin(fmax(images / 10.0, 100), PROBED_IMAGES); /* so that a short epoch pays little */
    return classify(run, SPLIT_TRAIN, run->fixed_order, (int)fmin(images, tenth), NULL);
}

void run_classes(Run *run, Split split, int count, int *labels, int *guesses) {
    const Subset *subset = &run->subsets[split];
    if (labels)
        memcpy(labels, subset->labels, count * sizeof(int));
    if (guesses && subset->guessed)
        memcpy(guesses, subset->guesses, count * sizeof(int));
    else if (guesses && count > 0)
        classify(run, split, NULL, count, guesses);
}
