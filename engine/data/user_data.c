#include "data/user_data.h"

#include "base/files.h"
#include "data/collection.h"
#include "data/convert.h"
#include "data/folder.h"
#include "data/form.h"

#include <string.h>

static bool collect_one(Reading *reading, const char *path, Collection *collection, Error *error) {
    const char *name = name_last_part(path);
    char folder[PATH_MAX] = ".";
    if (name > path)
        snprintf(folder, sizeof folder, "%.*s", (int)(name - path - 1), path);
    json_auto_t *names = json_pack("[o]", json_string_nocheck(name));
    return form_of(path, NULL, error) == FORM_PICTURE
               ? collect_pictures(reading, folder, names, collection, error)
               : collect_files(reading, folder, names, true, collection, error);
}

/* Sets of pictures come with a stray table or two, and sets of tables with a picture or two. */
static bool collect_folder(Reading *reading, const char *folder, Collection *collection, Error *error) {
    json_auto_t *names = folder_list(folder, error), *pictures = json_array(), *others = json_array();
    if (!names)
        return false;
    size_t tables = 0, unreadable = 0, in_classes = 0;
    for (size_t i = 0; i < json_array_size(names); i++) {
        json_t *entry = json_array_get(names, i);
        const char *name = json_string_value(entry);
        const bool selected = name_has_phrase(name, reading->select);
        if (name_has_extension(name, "png jpg jpeg")) {
            if (selected)
                json_array_append(pictures, entry);
            in_classes += selected && strchr(name, '/');
        } else if (name_has_extension(name, "bmp gif tif tiff webp heic ppm pgm")) {
            unreadable += selected;
        } else {
            json_array_append(others, entry);
            tables +=
                selected && (name_has_extension(name, "csv tsv npy npz bin") || name_has_any(name, "ubyte"));
        }
    }
    if (unreadable > 0)
        notice_add(reading->notice, "%zu pictures are neither PNG nor JPEG, and are not used.", unreadable);
    if (in_classes > tables || (tables == 0 && json_array_size(pictures) > 0))
        return collect_pictures(reading, folder, pictures, collection, error);
    return collect_files(reading, folder, others, false, collection, error);
}

static void take_part(Collection *collection, Use use, Images *images, Dataset *dataset) {
    dataset->shape = collection->parts[use].shape;
    *images = collection->parts[use].images;
    images->paths = json_incref(collection->pictures[use]);
    json_array_extend(dataset->files, collection->files[use]);
    collection->parts[use] = (Part){0};
}

static bool match_shapes(Reading *reading, Part *train, Part *test, Error *error) {
    const Shape one = train->shape, other = test->shape;
    if (one.height != other.height || one.width != other.width)
        return bad_input(
            error,
            "the training images are %dx%d and the test images %dx%d; scale all with data_size=HEIGHTxWIDTH",
            one.height, one.width, other.height, other.width);
    const Shape richer = one.channels > other.channels ? one : other;
    return convert_part(reading, train, richer, error) && convert_part(reading, test, richer, error);
}

/* The uses are in order, so the first one found trains and the last one tests. */
static bool choose_splits(Reading *reading, Collection *collection, Dataset *dataset, Error *error) {
    Use train = USE_COUNT, test = USE_COUNT;
    for (Use use = 0; use < USE_COUNT; use++)
        if (collection->parts[use].images.pixels)
            *(train == USE_COUNT ? &train : &test) = use;
    if (train == USE_COUNT && reading->select[0])
        return bad_input(error, "no data file has '%.100s' in its name (data_select)", reading->select);
    if (train == USE_COUNT)
        return bad_input(
            error, "it holds no IDX, NumPy, CSV, CIFAR binary, PNG or JPEG files; unpack any archive first");
    if (test != USE_COUNT &&
        !match_shapes(reading, &collection->parts[train], &collection->parts[test], error))
        return false;
    if (train == USE_VALIDATION && test != USE_COUNT)
        notice_add(reading->notice, "The validation images serve as the training split.");
    if (test == USE_VALIDATION)
        notice_add(reading->notice, "The validation images serve as the test split.");
    dataset->files = json_array();
    take_part(collection, train, &dataset->train, dataset);
    if (test != USE_COUNT)
        take_part(collection, test, &dataset->test, dataset);
    return true;
}

bool user_data_read(Reading *reading, const char *path, Dataset *dataset, Error *error) {
    char folder[PATH_MAX];
    int length = (int)strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    snprintf(folder, sizeof folder, "%.*s", length, path);
    Collection collection = {0};
    bool read = path_is_folder(path) ? collect_folder(reading, folder, &collection, error)
                                     : collect_one(reading, path, &collection, error);
    if (read && !(read = choose_splits(reading, &collection, dataset, error)))
        error_place(error, "%s", path);
    for (Use use = 0; use < USE_COUNT; use++) {
        part_free(&collection.parts[use]);
        json_decref(collection.files[use]);
        json_decref(collection.pictures[use]);
    }
    return read;
}
