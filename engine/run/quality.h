/* How close a reconstruction is to its image. */
#pragma once

#include "base/shape.h"

#include <stdbool.h>
#include <stdint.h>

/* Intensities clamped to [0, 1], and the narrow band of them that the authors' code keeps. */
typedef enum { SCALE_PIXELS, SCALE_RELEASED, SCALE_COUNT } Scale;

typedef struct {
    float squared_error[SCALE_COUNT]; /* the mean, on a range of 1 */
    float ssim[SCALE_COUNT];
    float mean, mean_square, mean_product; /* of the reconstruction, and with the image: for correlation */
} Score;

typedef struct Scorer Scorer;

Scorer *scorer_create(Shape shape);
void scorer_destroy(Scorer *scorer);

/* Whether an 11x11 window fits. */
bool ssim_fits(Shape shape);

/* Sets the image, and returns the score of an all-black reconstruction, with the image's own moments. */
Score scorer_begin(Scorer *scorer, const uint8_t *pixels);
Score scorer_score(Scorer *scorer, const float *intensities);

/* Capped at 100 dB, so that a perfect image leaves a mean finite. */
double psnr(double squared_error);
