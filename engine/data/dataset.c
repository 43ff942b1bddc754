#include "data/dataset.h"

#include "base/memory.h"
#include "base/random.h"
#include "data/convert.h"
#include "data/labels.h"
#include "data/published.h"
#include "data/shapes.h"
#include "data/user_data.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool dataset_is_known(const char *name) {
    return published_find(name) || shapes_exist(name);
}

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
        sha256_update(&context, splits[i]->count * sizeof(int), (const uint8_t *)splits[i]->labels);
    }
    return digest_finish(&context);
}

static bool asks_how_to_read(const Reading *reading) {
    return reading->select[0] || reading->label[0] || reading->has_range || reading->layout != LAYOUT_AUTO;
}

static bool asks_for_changes(const Reading *reading) {
    return reading->wanted.height || reading->wanted.channels || reading->invert ||
           reading->transpose == TRANSPOSE_YES;
}

static bool convert_known(Reading *reading, Dataset *dataset, Error *error) {
    Part train = {dataset->shape, dataset->train}, test = {dataset->shape, dataset->test};
    const bool converted =
        convert_as_asked(reading, &train, false, error) && convert_as_asked(reading, &test, false, error);
    dataset->shape = train.shape;
    dataset->train = train.images;
    dataset->test = test.images;
    dataset->hash = (Digest){{0}};
    return converted;
}

static bool read_known(Reading *reading, const json_t *settings, Dataset *dataset, Error *error) {
    const char *name = setting_text(settings, "data");
    if (asks_how_to_read(reading))
        return bad_input(error,
                         "data_select, data_label, data_layout and data_range are for files, not for data=%s",
                         name);
    if (shapes_exist(name))
        shapes_generate(name, (uint64_t)setting_integer(settings, "data_seed"), dataset);
    else if (!published_read(reading, published_find(name), dataset, error))
        return false;
    if (strcmp(name, "shapes1") == 0)
        notice_add(reading->notice,
                   "shapes1 has six distinct images, so its test split repeats the training images.");
    return !asks_for_changes(reading) || convert_known(reading, dataset, error);
}

static bool read_any(Reading *reading, const json_t *settings, Dataset *dataset, Error *error) {
    const char *name = setting_text(settings, "data");
    if (!dataset_is_known(name) && !path_exists(name))
        return bad_input(
            error, "data '%s' is no file or folder, nor one of mnist, fashion, shapes1, shapes2, shapes_c",
            name);
    if (!(dataset_is_known(name) ? read_known(reading, settings, dataset, error)
                                 : user_data_read(reading, name, dataset, error)))
        return false;
    if (labels_settle(reading, dataset, error))
        return true;
    error_place(error, "%s", name);
    return false;
}

bool dataset_read(const json_t *settings, const Shape *wanted, Dataset *dataset, Error *error) {
    Reading reading;
    *dataset = (Dataset){0};
    if (!reading_start(&reading, settings, error))
        return false;
    if (wanted)
        reading.wanted = *wanted;
    const bool read = read_any(&reading, settings, dataset, error);
    memcpy(dataset->notice, reading.notice, sizeof dataset->notice);
    reading_end(&reading);
    if (!read)
        dataset_free(dataset);
    return read;
}

static void images_free(Images *images) {
    free(images->pixels);
    free(images->labels);
    json_decref(images->paths);
    *images = (Images){.count = images->count};
}

/* Both splits keep the order of the file. */
static void hold_out(Dataset *dataset, double share, uint64_t seed) {
    Images *train = &dataset->train, *test = &dataset->test;
    const int count = train->count, held = (int)fmin(fmax(round(share * count), 1), count - 1);
    const size_t size = shape_size(dataset->shape);
    int *draws = allocate(count, sizeof *draws);
    Random random = random_stream(seed, RANDOM_SPLIT, 0, 0);
    random_order(&random, draws, count);
    images_free(test);
    *test = (Images){.pixels = allocate(held, size), .labels = allocate(held, sizeof(int))};
    train->count = 0;
    for (int i = 0; i < count; i++) {
        Images *to = draws[i] < held ? test : train;
        memmove(to->pixels + to->count * size, train->pixels + i * size, size);
        to->labels[to->count++] = train->labels[i];
    }
    free(draws);
    json_decref(train->paths);
    train->paths = NULL;
}

static void note_odd_labels(const char *name, Dataset *dataset) {
    const Images *train = &dataset->train;
    bool *trained = allocate(dataset->classes, sizeof *trained);
    int kinds = 0, stretches = 0;
    for (int i = 0; i < train->count; i++) {
        kinds += !trained[train->labels[i]];
        stretches += i == 0 || train->labels[i] != train->labels[i - 1];
        trained[train->labels[i]] = true;
    }
    if (dataset->classes > 2 * kinds)
        notice_add(dataset->notice,
                   "The labels in %.200s go up to %d, though only %d different ones are trained on.", name,
                   dataset->classes - 1, kinds);
    if (kinds == 1)
        notice_add(dataset->notice, "Every training image has the label %d.", train->labels[0]);
    else if (stretches == kinds && train->count > 2 * kinds)
        notice_add(dataset->notice,
                   "The images are sorted by class, so train_limit and test_limit would leave classes out.");
    for (int i = 0; i < dataset->test.count; i++)
        if (!trained[dataset->test.labels[i]]) {
            notice_add(dataset->notice,
                       "The test split of %.200s has the label %d, which no training image has.", name,
                       dataset->test.labels[i]);
            break;
        }
    free(trained);
}

bool dataset_complete(const json_t *settings, Dataset *dataset, Error *error) {
    const char *name = setting_text(settings, "data");
    if (!dataset->train.labels)
        return bad_input(
            error,
            "%s: the images have no labels. Give a folder that also has the file of labels, a folder of "
            "pictures for each class, or data_label=COLUMN for a CSV file",
            name);
    if (!dataset->test.labels) {
        const long long seed = setting_integer(settings, "data_seed");
        const char *reason =
            dataset->test.count ? "The test images have no labels" : "The data has no test split";
        if (dataset->train.count < 2)
            return bad_input(error, "%s: one image cannot be both trained on and tested", name);
        hold_out(dataset, setting_real(settings, "data_holdout"), (uint64_t)seed);
        notice_add(dataset->notice,
                   "%s, so %d of %d images are held out at random (data_holdout, data_seed=%lld).", reason,
                   dataset->test.count, dataset->train.count + dataset->test.count, seed);
    }
    note_odd_labels(name, dataset);
    if (!dataset->hash.hex[0])
        dataset->hash = dataset_hash(dataset);
    return true;
}

bool dataset_load(const json_t *settings, Dataset *dataset, Error *error) {
    if (dataset_read(settings, NULL, dataset, error) && dataset_complete(settings, dataset, error))
        return true;
    dataset_free(dataset);
    return false;
}

bool dataset_describe(const json_t *settings, Dataset *dataset, Error *error) {
    const PublishedSet *set = published_find(setting_text(settings, "data"));
    Reading reading;
    if (!reading_start(&reading, settings, error))
        return false;
    const bool as_published = set && !asks_how_to_read(&reading) && !asks_for_changes(&reading);
    reading_end(&reading);
    if (as_published)
        published_describe(set, dataset);
    const bool described = as_published || dataset_load(settings, dataset, error);
    dataset_free(dataset);
    return described;
}

void dataset_free(Dataset *dataset) {
    images_free(&dataset->train);
    images_free(&dataset->test);
    json_decref(dataset->class_names);
    json_decref(dataset->files);
    dataset->class_names = dataset->files = NULL;
}
