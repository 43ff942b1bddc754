#include "data/core/images.h"

/* Stored results carry this hash, so its definition must never change. Integers are little-endian. */
Digest dataset_hash(const Dataset *dataset) {
    const Shape shape = dataset->shape;
    const int32_t sizes[] = {shape.channels, shape.height, shape.width, dataset->train.count,
                             dataset->test.count};
    const Images *splits[] = {&dataset->train, &dataset->test};
    struct sha256_ctx context;
    sha256_init(&context);
    sha256_update(&context, sizeof sizes, (const uint8_t *)sizes);
    for (size_t i = 0; i < COUNT_OF(splits); i++) {
        sha256_update(&context, splits[i]->count * shape_size(shape), splits[i]->pixels);
        if (!dataset->unlabelled)
            sha256_update(&context, splits[i]->count * sizeof(int), (const uint8_t *)splits[i]->labels);
    }
    return digest_finish(&context);
}

int *images_by_class(const Images *images, int classes) {
    int *counts = allocate(classes, sizeof *counts);
    for (int i = 0; images->labels && i < images->count; i++)
        counts[images->labels[i]]++;
    return counts;
}

bool *dataset_classes_present(const Dataset *dataset) {
    auto_free int *train = images_by_class(&dataset->train, dataset->classes);
    auto_free int *test = images_by_class(&dataset->test, dataset->classes);
    const bool unknown = !dataset->train.labels && !dataset->test.labels;
    bool *present = allocate(dataset->classes, sizeof(bool));
    for (int label = 0; label < dataset->classes; label++)
        present[label] = unknown || train[label] + test[label] > 0;
    return present;
}

int images_spare_classes(const Images *images, int classes, int *order, int wanted) {
    auto_free int *left = images_by_class(images, classes);
    auto_free int *spared = allocate(classes, sizeof(int));
    int present = 0, moved = 0;
    for (int label = 0; label < classes; label++)
        present += left[label] > 0;
    if (wanted > images->count - present)
        return -1;
    for (int i = 0, taken = 0; taken < wanted; i++)
        if (left[images->labels[order[i]]]-- > 1)
            order[taken++] = order[i];
        else
            spared[moved++] = order[i];
    memcpy(order + wanted, spared, moved * sizeof(int));
    return moved;
}

void images_free(Images *images) {
    free(images->pixels);
    free(images->labels);
    json_decref(images->paths);
    *images = (Images){.count = images->count};
}

void image_gather(Shape shape, const uint8_t *first, Steps steps, uint8_t *out) {
    for (int channel = 0; channel < shape.channels; channel++)
        for (int row = 0; row < shape.height; row++)
            for (int column = 0; column < shape.width; column++)
                *out++ = first[channel * steps.channel + row * steps.row + column * steps.column];
}

void images_reorder(Images *images, Steps steps) {
    const size_t size = shape_size(images->shape);
    auto_free uint8_t *copy = allocate(size, 1);
    for (uint8_t *image = images->pixels; image < images->pixels + images->count * size; image += size)
        image_gather(images->shape, memcpy(copy, image, size), steps, image);
}
