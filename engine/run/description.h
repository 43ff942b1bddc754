/* What planning needs to know of a data set, as JSON that a study can keep for when the data is absent. */
#pragma once

#include "data/dataset.h"

json_t *description_make(const json_t *settings, char notice[DATASET_NOTICE_SIZE], Error *error);

/* For config_plan. Release with dataset_free. */
bool description_read(const json_t *description, Dataset *data, Error *error);

/* Equal for two runs only if they are tested on the same images. Changes made in measuring do not count. */
Digest description_test_images(const json_t *description, const json_t *settings);
