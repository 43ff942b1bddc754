/* A data set's images on their way into tensors, and reconstructions scored against them. */
#pragma once

#include "backend/backend.h"
#include "backend/scores.h"
#include "base/warp.h"

typedef struct {
    const uint8_t *pixels; /* [image, channel, y, x] */
    Shape shape;
    int count;
    float mean, deviation; /* of intensities from 0 to 1, for standardising them */
} Album;

EVERYWHERE const uint8_t *album_image(Album album, int image) {
    return album.pixels + image * shape_size(album.shape);
}

EVERYWHERE float input_of(Album album, uint8_t pixel) {
    return ((float)pixel / 255 - album.mean) / album.deviation;
}

EVERYWHERE float intensity_of(Album album, float input) {
    return input * album.deviation + album.mean;
}

/* The same album, with pixels that only the back end may read. The given ones must outlive it. */
Album album_share(Backend *backend, Album album);

/* The image for one sample. */
typedef struct {
    int image;
    Warp warp;
} Pick;

/* `tensor` has the images' shape, or is flat. */
void tensor_feed(const Slice *slice, Tensor *tensor, const Album *album, const Pick *picks);

/* One lane's room for up to `most` reconstructions of each sample. */
typedef struct Scorer Scorer;
Scorer *scorer_create(Backend *backend, Shape shape, int most);
void scorer_add(const Slice *slice, Scorer *scorer, const Tensor *reconstruction);

/* Scores and forgets what was added, against the picks' images as they are stored. `scores` is [1 + added,
 * sample]: the first are those of an all-black reconstruction, with the image's own moments. */
void scorer_finish(const Slice *slice, Scorer *scorer, const Album *album, const Pick *picks, Score *scores);
