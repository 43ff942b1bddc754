#include "backend/operations.h"

Album album_share(Backend *backend, Album album) {
    reserve_scratch(backend, divide_up(shape_size(album.shape), sizeof(float))); /* for one warped image */
    const size_t size = album.count * shape_size(album_stored_shape(album));
    album.pixels = OPERATION(backend, share)(backend, album.pixels, size);
    return album;
}

void album_to_intensities(const Album *album, float *inputs, size_t images) {
    const size_t area = (size_t)album->shape.height * album->shape.width;
    for (size_t plane = 0; plane < images * album->shape.channels; plane++, inputs += area) {
        const Standardising channel = album->channels[plane % album->shape.channels];
        for (size_t i = 0; i < area; i++)
            inputs[i] = intensity_of(channel, inputs[i]);
    }
}

void tensor_feed(const Slice *slice, Tensor *tensor, const Album *album, const Pick *picks) {
    OPERATION(slice->backend, feed)(slice, tensor, album, picks);
}

Scorer *scorer_create(Backend *backend, Shape shape, int most) {
    Scorer *scorer = arena_allocate(backend->arena, sizeof *scorer);
    *scorer =
        (Scorer){shape, 0, allocate_floats(backend, shape_size(shape) * most * backend->facts.capacity)};
    OPERATION(backend, prepare_scorer)(backend, scorer);
    return scorer;
}

void scorer_add(const Slice *slice, Scorer *scorer, const Tensor *reconstruction) {
    OPERATION(slice->backend, unpack)
    (slice, reconstruction, scorer->reconstructions,
     shape_size(scorer->shape) * scorer->added++ * slice->samples);
}

void scorer_finish(const Slice *slice, Scorer *scorer, const Album *album, const Pick *picks, Score *scores) {
    OPERATION(slice->backend, score)(slice, scorer, album, picks, scores);
    scorer->added = 0;
}
