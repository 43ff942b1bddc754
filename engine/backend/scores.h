/* How close a reconstruction is to its image. */
#pragma once

#include "base/shape.h"

#include <math.h>
#include <stdbool.h>

/* Intensities clamped to [0, 1], and the narrow band of them that the authors' code keeps. */
typedef enum { SCALE_PIXELS, SCALE_RELEASED, SCALE_COUNT } Scale;

typedef struct {
    float squared_error[SCALE_COUNT]; /* the mean, on a range of 1 */
    float ssim[SCALE_COUNT];
    float mean, mean_square, mean_product; /* of the reconstruction, and with the image: for correlation */
} Score;

EVERYWHERE float rescaled(Scale scale, float intensity) {
    const float gain = scale == SCALE_RELEASED ? 1 / 0.3081F : 1;
    const float offset = scale == SCALE_RELEASED ? 0.5F / 255 - 0.1307F / 0.3081F : 0;
    const float value = intensity * gain + offset, floored = value < 0 ? 0 : value;
    return floored > 1 ? 1 : floored;
}

enum { SSIM_SIDE = 11 };

EVERYWHERE bool ssim_fits(Shape shape) {
    return shape.height >= SSIM_SIDE && shape.width >= SSIM_SIDE;
}

/* The weights along one side of a window. */
static inline void ssim_window(float *weights) {
    const double sigma = 1.5, centre = (SSIM_SIDE - 1) / 2.0;
    double bell[SSIM_SIDE], total = 0;
    for (int i = 0; i < SSIM_SIDE; i++)
        total += bell[i] = exp(-(i - centre) * (i - centre) / (2 * sigma * sigma));
    for (int i = 0; i < SSIM_SIDE; i++)
        weights[i] = (float)(bell[i] / total);
}

/* From a window's weighted means of x, y, x^2 + y^2 and xy. */
EVERYWHERE float ssim_of(float x, float y, float squares, float product) {
    const float c1 = 0.01F * 0.01F, c2 = 0.03F * 0.03F, both = x * y, each = x * x + y * y;
    return (2 * both + c1) * (2 * (product - both) + c2) / ((each + c1) * (squares - each + c2));
}

/* Capped at 100 dB, so that a perfect image leaves a mean finite. */
static inline double psnr(double squared_error) {
    return squared_error < 1e-10 ? 100 : -10 * log10(squared_error);
}
