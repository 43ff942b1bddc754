/* A data set's images on their way into tensors, and reconstructions scored against them. */
#pragma once

#include "backend/backend.h"
#include "backend/scores.h"
#include "base/warp.h"

enum { MOST_IMAGE_CHANNELS = 3 };

/* Of intensities from 0 to 1. */
typedef struct {
    float mean, deviation;
} Standardising;

typedef struct {
    const uint8_t *pixels; /* [image, channel, y, x] */
    Shape shape;
    int count;
    Standardising channels[MOST_IMAGE_CHANNELS];
    int trim; /* the stored images are wider by this on each side, so every pick needs a warp that moves */
} ImageSet;

EVERYWHERE Shape image_set_stored_shape(ImageSet image_set) {
    Shape stored = image_set.shape;
    stored.height += 2 * image_set.trim;
    stored.width += 2 * image_set.trim;
    return stored;
}

EVERYWHERE const uint8_t *image_set_image(ImageSet image_set, int image) {
    return image_set.pixels + image * shape_size(image_set_stored_shape(image_set));
}

EVERYWHERE float input_of(Standardising channel, uint8_t pixel) {
    return ((float)pixel / 255 - channel.mean) / channel.deviation;
}

EVERYWHERE float intensity_of(Standardising channel, float input) {
    return input * channel.deviation + channel.mean;
}

/* In place, for images in the order [image, channel, y, x]. */
void image_set_to_intensities(const ImageSet *image_set, float *inputs, size_t images);

/* The same set, with pixels that only the back end may read. The given ones must outlive it. */
ImageSet image_set_share(Backend *backend, ImageSet image_set);

/* The image for one sample. */
typedef struct {
    int image;
    Warp warp;
} Pick;

/* `tensor` has the images' shape, or is flat. */
void tensor_feed(const Slice *slice, Tensor *tensor, const ImageSet *image_set, const Pick *picks);

/* One lane's room for up to `most` reconstructions of each sample. */
typedef struct Scorer Scorer;
Scorer *scorer_create(Backend *backend, Shape shape, int most);
void scorer_add(const Slice *slice, Scorer *scorer, const Tensor *reconstruction);

/* Scores and forgets what was added, against the picks' images as they are stored. `scores` is [1 + added,
 * sample]: the first are those of an all-black reconstruction, with the image's own moments. */
void scorer_finish(const Slice *slice, Scorer *scorer, const ImageSet *image_set, const Pick *picks,
                   Score *scores);
