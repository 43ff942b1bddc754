/* The metrics of reconstructing. They score against the clean image, whatever the network was shown. */
#include "run/measure.h"

/* Layer 1 is the input itself, which is worth scoring once it has had holes, or the rule has moved it. */
bool infers_image(const json_t *settings) {
    return hides_pixels(settings) || rule_fills(settings);
}

bool scores_images(const json_t *settings, const RunPlan *plan) {
    return (plan->reconstructs || infers_image(settings)) &&
           !setting_has_word(settings, "skip", "reconstructions");
}

static bool is_scored(const json_t *settings, const RunPlan *plan, int l) {
    return l == 1 ? infers_image(settings) : plan->reconstructs && l >= plan->reconstructs;
}

static Score *scores_of(const Readings *readings, int layer) {
    return readings->scores + (size_t)layer * readings->scored;
}

static Settled *settled_of(const Readings *readings, int layer) {
    return readings->settled + (size_t)layer * readings->scored;
}

float squared_error(Scale scale, const uint8_t *pixels, const float *intensities, size_t size) {
    double total = 0;
    for (size_t i = 0; i < size; i++) {
        const float gap = rescaled(scale, (float)pixels[i] / 255) - rescaled(scale, intensities[i]);
        total += gap * gap;
    }
    return (float)(total / (double)size);
}

/* Plain grey is the image that an input of zeros stands for. */
static void score_grey(const Readings *readings, Lane *lane, int samples) {
    const Run *run = readings->run;
    float *grey = run->buffers[lane->slice.lane].values;
    MIX(lane, lane->relay[1], UNGATED, {0});
    read_intensities(run, lane, lane->relay[1], grey);
    for (int image = lane->slice.first; image < lane->slice.first + samples; image++) {
        const uint8_t *pixels =
            subset_pixels(run, &run->subsets[readings->split], position_at(readings->positions, image));
        for (Scale scale = 0; scale < SCALE_COUNT; scale++)
            readings->grey[image].squared_error[scale] =
                squared_error(scale, pixels, grey, shape_size(run->data->shape));
    }
}

void read_reconstructions(const Readings *readings, Lane *lane) {
    const Run *run = readings->run;
    const Buffers *buffers = &run->buffers[lane->slice.lane];
    Slice scored = lane->slice;
    if (scored.samples > readings->scored - scored.first)
        scored.samples = readings->scored - scored.first;
    for (int l = 1; l <= run->plan.layers; l++)
        if (is_scored(run->settings, &run->plan, l))
            scorer_add(&scored, buffers->scorer, infer_from_layer(run, lane, l));
    scorer_finish(&scored, buffers->scorer, &run->subsets[readings->split].image_set,
                  pick_images(run, &scored, readings->split, readings->positions), buffers->scores);
    for (int l = 0, row = 0; l <= run->plan.layers; l++)
        if (l == 0 || is_scored(run->settings, &run->plan, l)) {
            memcpy(scores_of(readings, l) + scored.first, buffers->scores + row++ * scored.samples,
                   scored.samples * sizeof(Score));
            memcpy(settled_of(readings, l) + scored.first, settled_at(run, lane, l),
                   scored.samples * sizeof(Settled));
        }
    score_grey(readings, lane, scored.samples);
}

static double mean_squared_error(const Score *scores, int count, Scale scale) {
    double total = 0;
    for (int i = 0; i < count; i++)
        total += scores[i].squared_error[scale];
    return total / count;
}

/* The mean of the images' PSNR. The authors pool the squared error over each batch first. */
static double mean_psnr(const Readings *readings, const Score *scores, Scale scale) {
    const int group = scale == SCALE_RELEASED ? (int)setting_integer(readings->run->settings, "batch") : 1;
    double total = 0;
    int groups = 0;
    for (int first = 0; first < readings->scored; first += group, groups++) {
        const int members = readings->scored - first < group ? readings->scored - first : group;
        total += psnr(mean_squared_error(scores + first, members, scale));
    }
    return total / groups;
}

static double mean_ssim(const Readings *readings, int layer, Scale scale) {
    double total = 0;
    for (int i = 0; i < readings->scored; i++)
        total += scores_of(readings, layer)[i].ssim[scale];
    return total / readings->scored;
}

/* Without a layer, the next three score an all-black image. */
static double mse(const Readings *readings, const MetricPlace *at) {
    return mean_squared_error(scores_of(readings, at->layer), readings->scored, SCALE_PIXELS);
}

static double psnr_pixels(const Readings *readings, const MetricPlace *at) {
    return mean_psnr(readings, scores_of(readings, at->layer), SCALE_PIXELS);
}

static double psnr_released(const Readings *readings, const MetricPlace *at) {
    return mean_psnr(readings, scores_of(readings, at->layer), SCALE_RELEASED);
}

static double grey_mse(const Readings *readings, const MetricPlace *at) {
    (void)at;
    return mean_squared_error(readings->grey, readings->scored, SCALE_PIXELS);
}

static double grey_psnr(const Readings *readings, const MetricPlace *at) {
    (void)at;
    return mean_psnr(readings, readings->grey, SCALE_PIXELS);
}

static double grey_psnr_released(const Readings *readings, const MetricPlace *at) {
    (void)at;
    return mean_psnr(readings, readings->grey, SCALE_RELEASED);
}

static double ssim_pixels(const Readings *readings, const MetricPlace *at) {
    return mean_ssim(readings, at->layer, SCALE_PIXELS);
}

static double ssim_released(const Readings *readings, const MetricPlace *at) {
    return mean_ssim(readings, at->layer, SCALE_RELEASED);
}

/* 0 if either side is constant. */
static double correlation(const Readings *readings, const MetricPlace *at) {
    const Score *images = scores_of(readings, 0), *scores = scores_of(readings, at->layer);
    const double count = readings->scored, resolution = 1e-7;
    double x = 0, xx = 0, y = 0, yy = 0, xy = 0;
    for (int i = 0; i < readings->scored; i++) {
        x += images[i].mean / count;
        xx += images[i].mean_square / count;
        y += scores[i].mean / count;
        yy += scores[i].mean_square / count;
        xy += scores[i].mean_product / count;
    }
    const double variance_x = xx - x * x, variance_y = yy - y * y;
    if (variance_x <= resolution || variance_y <= resolution)
        return 0;
    return (xy - x * y) / sqrt(variance_x * variance_y);
}

double mean_iterations(const Settled *settled, int count) {
    double total = 0;
    for (int i = 0; i < count; i++)
        total += settled[i].iterations;
    return total / count;
}

double percent_unconverged(const Settled *settled, int count) {
    double total = 0;
    for (int i = 0; i < count; i++)
        total += 100 * !settled[i].converged;
    return total / count;
}

static double settle_iterations(const Readings *readings, const MetricPlace *at) {
    return mean_iterations(settled_of(readings, at->layer), readings->scored);
}

static double settle_unconverged(const Readings *readings, const MetricPlace *at) {
    return percent_unconverged(settled_of(readings, at->layer), readings->scored);
}

static double percent_recalled(const Readings *readings, const MetricPlace *at) {
    const double tolerance = setting_real(at->settings, "recall_tolerance");
    int recalled = 0;
    for (int i = 0; i < readings->scored; i++)
        recalled += scores_of(readings, at->layer)[i].squared_error[SCALE_PIXELS] < tolerance;
    return 100.0 * recalled / readings->scored;
}

static bool recalls(const MetricPlace *at) {
    return at->split == SPLIT_TRAIN && setting_integer(at->settings, "recall") > 0 &&
           is_scored(at->settings, at->plan, at->layer);
}

static bool scored(const MetricPlace *at) {
    return at->split != SPLIT_TRAIN && scores_images(at->settings, at->plan) &&
           (at->layer == 0 || is_scored(at->settings, at->plan, at->layer));
}

static bool has_pca(const MetricPlace *at) {
    return scored(at) && setting_integer(at->settings, "pca") > 0;
}

static bool has_windows(const MetricPlace *at) {
    return scored(at) && ssim_fits(at->plan->image);
}

static bool settles(const MetricPlace *at) {
    return scored(at) && setting_is(at->settings, at->layer == 1 ? "fill" : "reconstruct", "settle");
}

static const char IF_SCORED[] = "for each layer that reconstructs, and for layer 1 if it is filled in";
static const char IF_LARGE[] = "where psnr is, for images of at least 11 by 11 pixels";
static const char AS_FLOOR[] = "if any image is reconstructed";
static const char IF_RECALLED[] = "at the end, on the training split, with recall";
static const char IF_SETTLED[] = "with reconstruct = settle or fill = settle";
#define BLACK_FLOOR .floor_of = "an all-black image", .short_label = "All black"
#define GREY_FLOOR .floor_of = "plain grey", .short_label = "Plain grey"

const MetricKind reconstruction_metrics[] = {
    {"psnr", "PSNR", "dB", "%.2f", BETTER_HIGH, 0, 0,
     "The mean peak signal-to-noise ratio of the reconstructions, whose intensities are clipped to [0, 1]. A "
     "perfect reconstruction counts as 100 dB.",
     IF_SCORED, .floors = {"psnr_black", "psnr_grey"}, .by_layer = true, .companion = true, .applies = scored,
     .value = psnr_pixels},
    {"psnr_released", "PSNR, authors' scale", "dB", "%.2f", BETTER_HIGH, 0, 0,
     "PSNR as the DBPC authors' code computes it. Use this one to compare with the paper's Table IV. Both "
     "images become clamp(255 (pixel - 0.1307) / 0.3081 + 0.5, 0, 255), and the error is pooled over each "
     "batch.",
     IF_SCORED, .floors = {"psnr_released_black", "psnr_released_grey"}, .by_layer = true, .applies = scored,
     .value = psnr_released},
    {"mse", "mean squared error", "", "%.5f", BETTER_LOW, 0, 1,
     "The mean squared error of the reconstructions' pixels, whose intensities are clipped to [0, 1].",
     IF_SCORED, .floors = {"mse_black", "mse_grey", "mse_pca"}, .by_layer = true, .headline = 3,
     .applies = scored, .value = mse},
    {"correlation", "correlation", "", "%.4f", BETTER_HIGH, 0, 0,
     "Pearson's correlation between the images and their clipped reconstructions, over all pixels of all "
     "images.",
     IF_SCORED, .by_layer = true, .headline = 2, .applies = scored, .value = correlation},
    {"ssim", "SSIM", "", "%.4f", BETTER_HIGH, 0, 0,
     "The structural similarity, over the 11 by 11 Gaussian windows (sigma 1.5) that lie inside the image.",
     IF_LARGE, .by_layer = true, .applies = has_windows, .value = ssim_pixels},
    {"ssim_released", "SSIM, authors' scale", "", "%.4f", BETTER_HIGH, 0, 0,
     "SSIM on the scale of psnr_released.", IF_LARGE, .by_layer = true, .applies = has_windows,
     .value = ssim_released},
    {"settle_iterations", "iterations to settle", "", "%.1f", BETTER_NEITHER, NOT_NEGATIVE,
     "The mean count of iterations that an image took to settle.", IF_SETTLED, .by_layer = true,
     .applies = settles, .value = settle_iterations},
    {"settle_unconverged", "images not settled", "%", "%.1f", BETTER_NEITHER, PERCENT,
     "The share of images that settle_limit cut short.", IF_SETTLED, .by_layer = true,
     .warning = "Some images had not settled within settle_limit iterations", .applies = settles,
     .value = settle_unconverged},
    {"recall_mse", "mean squared error of recall", "", "%.5f", BETTER_LOW, 0, 1,
     "The mse of training images that are reconstructed from their cues.", IF_RECALLED, .by_layer = true,
     .one_split = true, .at_the_end = true, .applies = recalls, .value = mse},
    {"recalled", "training images recalled", "%", "%.1f", BETTER_HIGH, PERCENT,
     "The share of training images that come back from their cues with an mse under recall_tolerance.",
     IF_RECALLED, .by_layer = true, .one_split = true, .at_the_end = true, .applies = recalls,
     .value = percent_recalled},

    {"psnr_black", "PSNR of black", "dB", "%.2f", .help = "The psnr of an all-black image.", AS_FLOOR,
     BLACK_FLOOR, .applies = scored, .value = psnr_pixels},
    {"psnr_released_black", "PSNR of black, authors' scale", "dB", "%.2f",
     .help = "The psnr_released of an all-black image.", AS_FLOOR, BLACK_FLOOR, .applies = scored,
     .value = psnr_released},
    {"mse_black", "mean squared error of black", "", "%.5f", .help = "The mse of an all-black image.",
     AS_FLOOR, BLACK_FLOOR, .applies = scored, .value = mse},
    {"psnr_grey", "PSNR of grey", "dB", "%.2f",
     .help = "The psnr of a plain grey image, in which every pixel is input_mean. A network that sends "
             "nothing down gives that image.",
     AS_FLOOR, GREY_FLOOR, .applies = scored, .value = grey_psnr},
    {"psnr_released_grey", "PSNR of grey, authors' scale", "dB", "%.2f",
     .help = "The psnr_released of plain grey.", AS_FLOOR, GREY_FLOOR, .applies = scored,
     .value = grey_psnr_released},
    {"mse_grey", "mean squared error of grey", "", "%.5f", .help = "The mse of plain grey.", AS_FLOOR,
     GREY_FLOOR, .applies = scored, .value = grey_mse},
    {"mse_pca", "mean squared error of PCA", "", "%.5f",
     .help = "The mse of PCA with a component for each unit of the last layer.", "at the end, with pca",
     .floor_of = "PCA of the last layer's size", .short_label = "PCA", .at_the_end = true,
     .may_be_void = true, .applies = has_pca},
    {0},
};
