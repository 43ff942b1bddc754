/* Images that are not the data's: those that a run draws, and those that it is given to classify. */
#pragma once

#include "run/run.h"

/* `out` is [count, channel, y, x], with intensities from 0 to 1. A classifier draws from each label in turn,
 * and a latent last layer from a code of zeros. The seed and a sample's place decide its noise. */
bool run_draw_samples(Run *run, int count, float *out, Error *error);

/* `images` are as those above, and `outputs` is [count, output]. A guess is -1 where the outputs are not
 * finite. */
bool run_classify(Run *run, int count, const float *images, int *guesses, float *outputs, Error *error);
