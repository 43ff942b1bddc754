/* Measuring a split: one pass gathers readings for each image, and the metrics' rows sum them in order. */
#pragma once

#include "run/metric_table.h"
#include "run/state.h"

/* Outputs a thousand times their targets are as surely lost as infinite ones. */
static const double EXPLODED_LOSS = 1e6;

/* What the network made of one image's class. */
typedef struct {
    double loss;
    int rank; /* how many outputs come before the label's */
} Answer;

/* Arrays are in the order of `positions`. */
struct Readings {
    Run *run;
    Split split;
    const int *positions; /* in the split, or NULL for its first images */
    int count;
    bool cued; /* training images get the noise and the holes of measuring too */
    int *guesses;
    Answer *answers;
    double *codes; /* of a latent last layer: a weighted sum, which is enough to tell them apart */

    int scored;       /* the first so many images are also reconstructed */
    Score *scores;    /* [layer, image]; layer 0 has an all-black image's */
    Score *grey;      /* by image: the squared errors of plain grey */
    Settled *settled; /* [layer, image] */

    int generated; /* images from labels, and how each fared */
    double generated_psnr;
    Settled *generated_settled;
};

/* measure.c: how many of a split's images, given a `preview` or 0. */
int images_to_reconstruct(const Run *run, int images, long long preview);
int images_to_recall(const Run *run);

/* classification.c */
void read_answers(const Readings *readings, Lane *lane); /* after the readout */
double mean_loss(const Readings *readings, const MetricPlace *at);

/* reconstruction.c */
bool infers_image(const json_t *settings);
float squared_error(Scale scale, const uint8_t *pixels, const float *intensities, size_t size);
bool scores_images(const json_t *settings, const RunPlan *plan);
void read_reconstructions(const Readings *readings, Lane *lane); /* after the readout */
double mean_iterations(const Settled *settled, int count);
double percent_unconverged(const Settled *settled, int count);

/* linear_probe.c: the most that it allocates. */
double linear_probe_bytes(const Learner *learner, const RunPlan *plan);

/* generation.c */
void read_generated(Readings *readings);
