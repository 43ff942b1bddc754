/* The geometric shapes of Dolgikh's study of bi-directional generative networks. The paper describes the sets
 * without publishing them; docs/data.md says which choices here are ours. */
#pragma once

#include "data/dataset.h"

bool shapes_exist(const char *name);

/* Fills the shape and the images. Labels are the kinds of shape. */
void shapes_generate(const char *name, uint64_t seed, Dataset *dataset);
