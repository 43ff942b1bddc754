/* The metrics of images that are generated from labels. */
#include "run/measure.h"

#include "base/memory.h"

#include <stdlib.h>

enum { MOST_LABELS = 100 };

static bool generates(const MetricPlace *at) {
    return at->split == SPLIT_TEST && !setting_is(at->settings, "generate", "auto");
}

static bool settles(const MetricPlace *at) {
    return generates(at) && setting_is(at->settings, "generate", "settle");
}

/* Each label's image against the mean of that class's, for the first labels that have any. */
void read_generated(Readings *readings) {
    const Run *run = readings->run;
    if (!generates(&(MetricPlace){run->settings, &run->plan, readings->split}))
        return;
    const size_t size = shape_size(run->data->shape);
    readings->generated = label_count(run) < MOST_LABELS ? label_count(run) : MOST_LABELS;
    readings->generated_settled = allocate(readings->generated, sizeof(Settled));
    uint8_t *images = generate_images(run, NULL, readings->generated, readings->generated_settled);
    double total = 0;
    int compared = 0;
    for (int label = 0; label < readings->generated; label++) {
        uint8_t *mean = subset_mean(run, &run->subsets[readings->split], label);
        double squares = 0;
        for (size_t i = 0; mean && i < size; i++)
            squares += pow((images[label * size + i] - mean[i]) / 255.0, 2);
        total += mean ? psnr(squares / (double)size) : 0;
        compared += mean != NULL;
        free(mean);
    }
    free(images);
    readings->generated_psnr = total / fmax(compared, 1);
}

static double generated_psnr(const Readings *readings, const MetricPlace *at) {
    (void)at;
    return readings->generated_psnr;
}

static double iterations(const Readings *readings, const MetricPlace *at) {
    (void)at;
    return mean_iterations(readings->generated_settled, readings->generated);
}

static double unconverged(const Readings *readings, const MetricPlace *at) {
    (void)at;
    return percent_unconverged(readings->generated_settled, readings->generated);
}

static const char IF_SETTLED[] = "on the test split, with generate = settle";

const MetricKind generation_metrics[] = {
    {"generated_psnr", "PSNR of generated images", "dB", "%.2f", BETTER_HIGH, 0, 0,
     "The PSNR of the image that is generated from each label, against the mean test image of its class.",
     "on the test split, with generate = feedback or settle", .needs_labels = true, .applies = generates,
     .value = generated_psnr},
    {"generated_iterations", "iterations to generate", "", "%.1f", BETTER_NEITHER, NOT_NEGATIVE,
     "The mean count of iterations that a generated image took to settle.", IF_SETTLED, .one_split = true,
     .applies = settles, .value = iterations},
    {"generated_unconverged", "generated images not settled", "%", "%.1f", BETTER_NEITHER, PERCENT,
     "The share of generated images that settle_limit cut short.", IF_SETTLED, .one_split = true,
     .warning = "Some generated images had not settled within settle_limit iterations", .applies = settles,
     .value = unconverged},
    {0},
};
