#include "backend/operations.h"

ImageSet image_set_share(Backend *backend, ImageSet image_set) {
    reserve_scratch(backend,
                    divide_up(shape_size(image_set.shape), sizeof(float))); /* for one warped image */
    const size_t size = image_set.count * shape_size(image_set_stored_shape(image_set));
    image_set.pixels = OPERATION(backend, share)(backend, image_set.pixels, size);
    return image_set;
}

void image_set_to_intensities(const ImageSet *image_set, float *inputs, size_t images) {
    const size_t area = (size_t)image_set->shape.height * image_set->shape.width;
    for (size_t plane = 0; plane < images * image_set->shape.channels; plane++, inputs += area) {
        const Standardising channel = image_set->channels[plane % image_set->shape.channels];
        for (size_t i = 0; i < area; i++)
            inputs[i] = intensity_of(channel, inputs[i]);
    }
}

void tensor_feed(const Slice *slice, Tensor *tensor, const ImageSet *image_set, const Pick *picks) {
    OPERATION(slice->backend, feed)(slice, tensor, image_set, picks);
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

void scorer_finish(const Slice *slice, Scorer *scorer, const ImageSet *image_set, const Pick *picks,
                   Score *scores) {
    OPERATION(slice->backend, score)(slice, scorer, image_set, picks, scores);
    scorer->added = 0;
}
