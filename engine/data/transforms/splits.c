#include "data/transforms/transforms.h"

#include "base/random.h"

#include <math.h>

void hold_out(Dataset *dataset, double share, uint64_t seed) {
    Images *train = &dataset->train, *test = &dataset->test;
    const int count = train->count, held = (int)fmin(fmax(round(share * count), 1), count - 1);
    const size_t size = shape_size(dataset->shape);
    auto_free int *draws = allocate(count, sizeof *draws);
    Random random = random_stream(seed, RANDOM_SPLIT, 0, 0);
    random_order(&random, draws, count);
    auto_free int *order = allocate(count, sizeof *order);
    for (int i = 0; i < count; i++)
        order[draws[i]] = i;
    images_spare_classes(train, dataset->classes, order, held);
    for (int i = 0; i < count; i++)
        draws[order[i]] = i;
    images_free(test);
    *test = (Images){.pixels = allocate(held, size), .labels = allocate(held, sizeof(int))};
    train->count = 0;
    for (int i = 0; i < count; i++) {
        Images *to = draws[i] < held ? test : train;
        memmove(to->pixels + to->count * size, train->pixels + i * size, size);
        to->labels[to->count++] = train->labels[i];
    }
    json_decref(train->paths);
    train->paths = NULL;
}

/* 12 bits in 16 reach 16 of 255, and 14 bits 64. A user who gives the range is believed, unless nothing at
 * all is left to see. */
bool check_brightness(const Reading *reading, const Images *part, Error *error) {
    const int dark = reading->has_range ? 1 : reading->saw_16_bits ? 64 : 32, count = part->count;
    const size_t size = shape_size(part->shape);
    int black = 0, white = 0;
    for (const uint8_t *image = part->pixels; image < part->pixels + count * size; image += size) {
        uint8_t low = 255, high = 0;
        for (size_t i = 0; i < size; i++)
            low = image[i] < low ? image[i] : low, high = image[i] > high ? image[i] : high;
        black += high <= dark;
        white += low >= 254;
    }
    const int worst = black > white ? black : white;
    return (reading->has_range ? count == 1 || worst < count : 2 * worst <= count) ||
           bad_input(error,
                     "%d of %d images come out %s; give the stored values of black and white with "
                     "data_range=BLACK,WHITE, such as %s",
                     worst, count, black > white ? "blank or nearly black" : "blank",
                     reading->saw_16_bits ? "0,1023 or 0,4095" : "0,16 or 0,1");
}

static const char *class_name(const Dataset *dataset, int label) {
    return json_string_value(json_array_get(dataset->class_names, label));
}

bool check_labels(Dataset *dataset, bool held_out, Error *error) {
    auto_free int *train = images_by_class(&dataset->train, dataset->classes);
    auto_free int *test = images_by_class(&dataset->test, dataset->classes);
    int kinds = 0, untrained = -1, untested = -1, lone = -1;
    for (int label = dataset->classes - 1; label >= 0; label--) {
        kinds += train[label] > 0;
        untrained = test[label] && !train[label] ? label : untrained;
        untested = train[label] && !test[label] ? label : untested;
        lone = train[label] + test[label] == 1 ? label : lone;
    }
    if (dataset->class_names && !held_out && untrained >= 0 && untested >= 0)
        return bad_input(error, "only the test split has the class '%.50s', and only training '%.50s'",
                         class_name(dataset, untrained), class_name(dataset, untested));
    if (dataset->classes > 2 * kinds)
        notice_add(dataset->notice, "The labels go up to %d, but only %d are trained on.",
                   dataset->classes - 1, kinds);
    if (kinds == 1)
        notice_add(dataset->notice, "Every training image has the label %d.", dataset->train.labels[0]);
    if (untrained >= 0)
        notice_add(dataset->notice, "The test split has the label %d, and training has not.", untrained);
    if (dataset->class_names && lone >= 0 && dataset->train.count >= 2 * dataset->classes)
        notice_add(dataset->notice, "The class '%.50s' has only one image; is it misspelt?",
                   class_name(dataset, lone));
    return true;
}
