/* Principal components of the training images: the best linear code of the last layer's size. */
#pragma once

#include "run/measure.h"

typedef struct {
    int pixels, count;
    float *mean;       /* [pixel] */
    float *components; /* [count, pixel] */
} Pca;

bool pca_check(const Learner *learner, RunPlan *plan, Error *error);

/* On the first `pca` images of the fixed order. `components` is NULL if it is not asked for, or if it fails.
 */
Pca pca_fit(const Run *run);
void pca_free(Pca *pca);

/* The codes of some images, with the noise and the black holes of measuring. `stride` separates the codes. */
void pca_encode(const Pca *pca, const Run *run, Split split, const int *positions, int images, float *codes,
                int stride);

/* Of the images that `measure` reconstructs at the end. */
double pca_mse(const Pca *pca, const Run *run, Split split);

/* linear_probe.c: adds the rows of validation and test. */
void fit_linear_probes(Run *run, const Pca *pca, Metrics *metrics);
