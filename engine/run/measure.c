/* Accuracy and reconstruction metrics on a split. Images are scored apart and summed in order. */
#include "run/state.h"

#include "base/memory.h"
#include "data/augment.h"
#include "run/quality.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Run *run;
    Split split;
    int scored;
    int *guesses;
    Score *scores; /* [layer - 1, image]; layer 1 has the all-black floor */
} Measuring;

static Score *scores_of(const Measuring *job, int layer) {
    return job->scores + (size_t)(layer - 1) * job->scored;
}

void read_intensities(const Run *run, Lane *lane, const Tensor *image, float *values) {
    const float mean = (float)setting_real(run->settings, "input_mean");
    const float deviation = (float)setting_real(run->settings, "input_std");
    const size_t count = lane->slice.samples * shape_size(run->data->shape);
    tensor_read(&lane->slice, image, values);
    for (size_t i = 0; i < count; i++)
        values[i] = values[i] * deviation + mean;
}

void corrupt_for_measuring(const Run *run, Split split, int position, uint8_t *out) {
    const Corruption corruption = {setting_real(run->settings, "noise"),
                                   setting_real(run->settings, "occlusion")};
    Random random = random_stream(setting_integer(run->settings, "seed"), RANDOM_CORRUPT, split, position);
    corrupt_image(&corruption, &random, run->data->shape, subset_pixels(run, &run->subsets[split], position),
                  out);
}

void feed_measured(const Run *run, Lane *lane, Split split) {
    uint8_t *pixels = run->buffers[lane->slice.lane].pixels;
    for (int n = 0; n < lane->slice.samples; n++)
        corrupt_for_measuring(run, split, lane->slice.first + n, pixels + n * shape_size(run->data->shape));
    feed_images(run, lane);
}

/* Reconstructions are scored against the clean image, whatever the network was shown. */
static void score_slice(const Measuring *job, Lane *lane) {
    const Run *run = job->run;
    const Slice *slice = &lane->slice;
    const Buffers *buffers = &run->buffers[slice->lane];
    const size_t size = shape_size(run->data->shape), layer_size = slice->samples * size;
    const int lowest = run->learner.reconstructs;
    for (int l = lowest; l <= lane->L; l++)
        read_intensities(run, lane, descend(lane, l, lane->y[l]),
                         buffers->values + (l - lowest) * layer_size);
    for (int n = 0, image = slice->first; n < slice->samples && image < job->scored; n++, image++) {
        scores_of(job, 1)[image] =
            scorer_begin(buffers->scorer, subset_pixels(run, &run->subsets[job->split], image));
        for (int l = lowest; l <= lane->L; l++)
            scores_of(job, l)[image] =
                scorer_score(buffers->scorer, buffers->values + (l - lowest) * layer_size + n * size);
    }
}

static void measure_slice(void *context, const Slice *slice) {
    const Measuring *job = context;
    const Run *run = job->run;
    Lane *lane = learner_lane(&run->learner, slice);
    feed_measured(run, lane, job->split);
    learner_readout(lane);
    memcpy(job->guesses + slice->first, lane->guesses, slice->samples * sizeof(int));
    if (slice->first < job->scored)
        score_slice(job, lane);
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

static void add_reconstruction_rows(const Measuring *job, Metrics *metrics) {
    const Run *run = job->run;
    const int epoch = run->epochs_done, count = job->scored;
    const long long batch = setting_integer(run->settings, "batch");
    const Score *images = scores_of(job, 1);
    metrics_add(metrics, epoch, job->split, "psnr_black", 0, mean_psnr(images, count, SCALE_PIXELS, 1));
    metrics_add(metrics, epoch, job->split, "psnr_released_black", 0,
                mean_psnr(images, count, SCALE_RELEASED, batch));
    for (int l = run->learner.reconstructs; l <= run->plan.layers; l++) {
        const Score *scores = scores_of(job, l);
        metrics_add(metrics, epoch, job->split, "psnr", l, mean_psnr(scores, count, SCALE_PIXELS, 1));
        metrics_add(metrics, epoch, job->split, "psnr_released", l,
                    mean_psnr(scores, count, SCALE_RELEASED, batch));
        metrics_add(metrics, epoch, job->split, "correlation", l, correlation(images, scores, count));
        if (!ssim_fits(run->data->shape))
            continue;
        metrics_add(metrics, epoch, job->split, "ssim", l, mean_ssim(scores, count, SCALE_PIXELS));
        metrics_add(metrics, epoch, job->split, "ssim_released", l, mean_ssim(scores, count, SCALE_RELEASED));
    }
}

static Outcome add_rows(const Measuring *job, Metrics *metrics) {
    const Run *run = job->run;
    const Subset *subset = &run->subsets[job->split];
    const int before = metrics->count;
    int correct = 0;
    bool finite = true, one_guess = true, one_label = true;
    for (int i = 0; i < subset->count; i++) {
        correct += job->guesses[i] == subset_label(subset, i);
        finite &= job->guesses[i] != NO_GUESS;
        one_guess &= job->guesses[i] == job->guesses[0];
        one_label &= subset_label(subset, i) == subset_label(subset, 0);
    }
    if (run->learner.classifies)
        metrics_add(metrics, run->epochs_done, job->split, "accuracy", 0, 100.0 * correct / subset->count);
    if (job->scored > 0)
        add_reconstruction_rows(job, metrics);
    for (int i = before; i < metrics->count; i++)
        finite &= isfinite(metrics->rows[i].value) != 0;
    if (!finite) {
        metrics->count = before;
        return OUTCOME_DIVERGED;
    }
    return run->learner.classifies && one_guess && !(one_label && correct > 0) ? OUTCOME_COLLAPSED
                                                                               : OUTCOME_DONE;
}

Outcome measure(Run *run, Split split, long long preview, Metrics *metrics) {
    const int count = run->subsets[split].count;
    if (count == 0)
        return OUTCOME_DONE;
    const int scored = !run->learner.reconstructs ? 0 : preview > 0 && preview < count ? (int)preview : count;
    Measuring job = {run, split, scored, allocate(count, sizeof(int)),
                     allocate((size_t)scored * run->plan.layers, sizeof(Score))};
    for_images(run, count, measure_slice, &job);
    const Outcome outcome = add_rows(&job, metrics);
    free(job.guesses);
    free(job.scores);
    return outcome;
}

void run_measure(Run *run, Split split, Metrics *metrics) {
    measure(run, split, 0, metrics);
}
