#include "data/dataset.h"

#include "data/known/known.h"
#include "data/layouts/layouts.h"
#include "data/load.h"
#include "data/transforms/transforms.h"

void dataset_ignore(bool (*is_output)(const char *path, bool is_folder)) {
    inventory_ignores = is_output;
}

static const PublishedSet *published_named(const char *name) {
    const PublishedSet *set = published_find(name);
    if (!set || !set->yields_to_folder || !path_is_folder(name))
        return set;
    return inventory_ignores && inventory_ignores(name, true) ? set : NULL;
}

bool dataset_is_known(const char *name) {
    return published_named(name) || shapes_exist(name);
}

static bool asks_how_to_read(const Reading *reading, const char *name) {
    const bool chooses_level = strcmp(name, "cifar100") == 0; /* fine or coarse, which its reader checks */
    if (reading->label[0] && !chooses_level)
        return true;
    return reading->select[0] || reading->has_range || reading->layout != LAYOUT_AUTO;
}

static bool asks_for_changes(const Reading *reading) {
    const bool reshapes = reading->wanted.height || reading->wanted.channels;
    const bool alters = reading->invert || reading->transpose == TRANSPOSE_YES;
    return reshapes || alters || reading->unlabelled;
}

static int trim_of(const json_t *settings) {
    return (int)setting_integer(settings, "data_trim");
}

static bool read_known(Reading *reading, const json_t *settings, Dataset *dataset, Error *error) {
    const char *name = setting_text(settings, "data");
    if (asks_how_to_read(reading, name))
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

/* Some forms cannot be read without their labels. */
static void forget_labels(Dataset *dataset) {
    free(dataset->train.labels);
    free(dataset->test.labels);
    json_decref(dataset->class_names);
    dataset->train.labels = dataset->test.labels = NULL;
    dataset->class_names = NULL;
    dataset->classes = 0;
}

bool dataset_read(const json_t *settings, const Shape *wanted, Dataset *dataset, Error *error) {
    return dataset_read_like(settings, wanted, NULL, dataset, error);
}

bool dataset_read_like(const json_t *settings, const Shape *wanted, json_t *column_names, Dataset *dataset,
                       Error *error) {
    const char *name = setting_text(settings, "data");
    Reading reading;
    *dataset = (Dataset){0};
    if (!dataset_is_known(name) && !path_exists(name))
        return bad_input(error, "data '%s' is no file or folder, nor one of " KNOWN_SETS, name);
    if (!reading_start(&reading, settings, dataset, error))
        return false;
    reading.for_training = !wanted;
    reading.column_names = json_incref(column_names);
    const int margins = 2 * trim_of(settings);
    if (wanted)
        reading.wanted = (Shape){wanted->channels, wanted->height + margins, wanted->width + margins};
    if (wanted && reading.transpose == TRANSPOSE_YES) /* which comes after scaling */
        reading.wanted = (Shape){wanted->channels, wanted->width + margins, wanted->height + margins};
    if (!reading.row_height)
        reading.row_height = reading.wanted.height, reading.row_width = reading.wanted.width;
    bool read = (dataset_is_known(name) ? read_known(&reading, settings, dataset, error)
                                        : load_path(&reading, name, dataset, error)) &&
                placed(labels_settle(&reading, dataset, error), error, "%s", name);
    dataset->shape = dataset->train.shape;
    dataset->column_names = json_incref(reading.column_names);
    if (reading.unlabelled)
        forget_labels(dataset);
    read = read && (!wanted || trim_images(dataset, trim_of(settings), error));
    reading_end(&reading);
    if (!read)
        dataset_free(dataset);
    return read;
}

static void make_one_class(Dataset *dataset) {
    dataset->unlabelled = true;
    dataset->classes = 1;
    dataset->train.labels = allocate(dataset->train.count, sizeof(int));
    dataset->test.labels = dataset->test.count ? allocate(dataset->test.count, sizeof(int)) : NULL;
}

/* The hash is of the whole images, since training may see their margins. */
static bool trim_and_rehash(Dataset *dataset, int trim, Error *error) {
    char text[sizeof(Digest) + 32];
    if (trim > 0)
        dataset->hash = digest_of(text, snprintf(text, sizeof text, "%s trim %d", dataset->hash.hex, trim));
    return trim_images(dataset, trim, error);
}

bool dataset_complete(const json_t *settings, Dataset *dataset, Error *error) {
    const char *name = setting_text(settings, "data");
    if (setting_is(settings, "data_label", "none"))
        make_one_class(dataset);
    if (!dataset->train.labels)
        return bad_input(error,
                         "%s: the images have no labels. They need a file of labels, a folder for each "
                         "class, a CSV file that lists them, or data_label=COLUMN. To train "
                         "without labels, say data_label=none. %s",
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
    const bool complete = trim_and_rehash(dataset, trim_of(settings), error) &&
                          (dataset->unlabelled || check_labels(dataset, held_out, error));
    return placed(complete, error, "%s", name);
}

bool dataset_load(const json_t *settings, Dataset *dataset, Error *error) {
    if (dataset_read(settings, NULL, dataset, error) && dataset_complete(settings, dataset, error))
        return true;
    dataset_free(dataset);
    return false;
}

bool dataset_describe(const json_t *settings, Dataset *dataset, Error *error) {
    const char *name = setting_text(settings, "data");
    const PublishedSet *set = published_find(name);
    Reading reading;
    if (!reading_start(&reading, settings, dataset, error))
        return false;
    const bool changed = asks_how_to_read(&reading, name) || asks_for_changes(&reading) || trim_of(settings);
    const bool as_published = set && set->hash.hex[0] && !changed;
    reading_end(&reading);
    if (as_published)
        *dataset = (Dataset){set->shape, 10, .train.count = 60000, .test.count = 10000, .hash = set->hash};
    const bool described = as_published || dataset_load(settings, dataset, error);
    dataset_free(dataset);
    return described;
}

/* One blank image goes through what a published set's own would. */
static bool describe_blank(const PublishedSet *set, const json_t *settings, Dataset *dataset, Error *error) {
    Reading reading;
    if (!reading_start(&reading, settings, dataset, error))
        return false;
    dataset->train = (Images){1, allocate(shape_size(set->shape), 1), .shape = set->shape};
    bool described = convert_as_asked(&reading, &dataset->train, false, error);
    dataset->shape = dataset->train.shape;
    described = described && trim_images(dataset, trim_of(settings), error);
    reading_end(&reading);
    dataset_free(dataset);
    return described;
}

bool dataset_shape(const json_t *settings, Shape *shape, Error *error) {
    const PublishedSet *set = published_named(setting_text(settings, "data"));
    Dataset data = {0};
    const bool described =
        set ? describe_blank(set, settings, &data, error) : dataset_describe(settings, &data, error);
    *shape = data.shape;
    return described;
}

void dataset_free(Dataset *dataset) {
    images_free(&dataset->train);
    images_free(&dataset->test);
    json_decref(dataset->class_names);
    json_decref(dataset->column_names);
    free(dataset->untrimmed);
    dataset->untrimmed = NULL;
    json_decref(dataset->files);
    json_decref(dataset->left_out);
    dataset->class_names = dataset->column_names = dataset->files = dataset->left_out = NULL;
}
