#include "data/dataset.h"

#include "data/known/known.h"
#include "data/layouts/layouts.h"
#include "data/load.h"
#include "data/transforms/transforms.h"

void dataset_ignore(bool (*is_output)(const char *path, bool is_folder)) {
    inventory_ignores = is_output;
}

bool dataset_is_known(const char *name) {
    return published_find(name) || shapes_exist(name);
}

static bool asks_how_to_read(const Reading *reading) {
    return reading->select[0] || reading->label[0] || reading->has_range || reading->layout != LAYOUT_AUTO;
}

static bool asks_for_changes(const Reading *reading) {
    return reading->wanted.height || reading->wanted.channels || reading->invert ||
           reading->transpose == TRANSPOSE_YES;
}

static bool read_known(Reading *reading, const json_t *settings, Dataset *dataset, Error *error) {
    const char *name = setting_text(settings, "data");
    if (asks_how_to_read(reading))
        return bad_input(error, "data_select, _label, _layout and _range are for files, not for %s", name);
    if (shapes_exist(name))
        shapes_generate(name, (uint64_t)setting_integer(settings, "data_seed"), dataset);
    else if (!published_read(reading, published_find(name), dataset, error))
        return false;
    if (strcmp(name, "shapes1") == 0)
        notice_add(reading->notice, "shapes1 has six distinct images, which its test split repeats.");
    if (asks_for_changes(reading))
        dataset->hash = (Digest){{0}};
    return convert_as_asked(reading, &dataset->train, false, error) &&
           convert_as_asked(reading, &dataset->test, false, error);
}

bool dataset_read(const json_t *settings, const Shape *wanted, Dataset *dataset, Error *error) {
    const char *name = setting_text(settings, "data");
    Reading reading;
    *dataset = (Dataset){0};
    if (!dataset_is_known(name) && !path_exists(name))
        return bad_input(error, "data '%s' is no file or folder, nor one of " KNOWN_SETS, name);
    if (!reading_start(&reading, settings, dataset, error))
        return false;
    if (wanted)
        reading.wanted = *wanted;
    if (wanted && reading.transpose == TRANSPOSE_YES) /* which comes after scaling */
        reading.wanted.height = wanted->width, reading.wanted.width = wanted->height;
    if (!reading.row_height)
        reading.row_height = reading.wanted.height, reading.row_width = reading.wanted.width;
    const bool read = (dataset_is_known(name) ? read_known(&reading, settings, dataset, error)
                                              : load_path(&reading, name, dataset, error)) &&
                      placed(labels_settle(&reading, dataset, error), error, "%s", name);
    dataset->shape = dataset->train.shape;
    reading_end(&reading);
    if (!read)
        dataset_free(dataset);
    return read;
}

bool dataset_complete(const json_t *settings, Dataset *dataset, Error *error) {
    const char *name = setting_text(settings, "data");
    if (!dataset->train.labels)
        return bad_input(error,
                         "%s: the images have no labels. They need a file of labels, a folder for each "
                         "class, a CSV file that lists them, or data_label=COLUMN. %s",
                         name, dataset->notice);
    const bool held_out = !dataset->test.labels;
    if (held_out) {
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
    if (!dataset->hash.hex[0])
        dataset->hash = dataset_hash(dataset);
    return placed(check_labels(dataset, held_out, error), error, "%s", name);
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
    if (!reading_start(&reading, settings, dataset, error))
        return false;
    const bool as_published =
        set && set->hash.hex[0] && !asks_how_to_read(&reading) && !asks_for_changes(&reading);
    reading_end(&reading);
    if (as_published)
        *dataset = (Dataset){{1, 28, 28}, 10, .train.count = 60000, .test.count = 10000, .hash = set->hash};
    const bool described = as_published || dataset_load(settings, dataset, error);
    dataset_free(dataset);
    return described;
}

void dataset_free(Dataset *dataset) {
    images_free(&dataset->train);
    images_free(&dataset->test);
    json_decref(dataset->class_names);
    json_decref(dataset->files);
    json_decref(dataset->left_out);
    dataset->class_names = dataset->files = dataset->left_out = NULL;
}
