#include "data/samples.h"

#include "base/files.h"
#include "base/memory.h"
#include "data/core/names.h"

#include <archive.h>
#include <archive_entry.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { CLASSES = 4, DAMAGE_TRIALS = 300, LARGEST_SAMPLE = 1 << 24 };

Random sample_stream(int seed) {
    return random_stream((uint64_t)seed, RANDOM_TEST, 0, 0);
}

static Images random_images(Random *random, Shape shape) {
    Images images = {.count = CLASSES + 1 + random_below(random, 8)};
    images.pixels = allocate(images.count, shape_size(shape));
    images.labels = allocate(images.count, sizeof(int));
    for (size_t i = 0; i < images.count * shape_size(shape); i++)
        images.pixels[i] = (uint8_t)random_below(random, 256);
    for (int i = 0; i < images.count; i++)
        images.labels[i] = i < CLASSES ? i : random_below(random, CLASSES);
    return images;
}

Dataset sample_dataset(Random *random, Shape shape) {
    Dataset dataset = {.shape = shape, .classes = CLASSES};
    dataset.train = random_images(random, shape);
    dataset.test = random_images(random, shape);
    dataset.hash = dataset_hash(&dataset);
    return dataset;
}

const char *sample_path(const char *format, ...) {
    char name[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    const char *path = scratch_path(name);
    Path copy;
    snprintf(copy.text, sizeof copy.text, "%s", path);
    Error error;
    assert_true(folder_create(dirname(copy.text), &error));
    return path;
}

static FILE *create(const char *path) {
    remove(path); /* truncating would wait for the disk */
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    return file;
}

void sample_write(const char *path, const void *bytes, size_t size) {
    FILE *file = create(path);
    fwrite(bytes, 1, size, file);
    assert_int_equal(fclose(file), 0);
}

const char *sample_text(const char *name, const char *text) {
    const char *path = sample_path("%s", name);
    sample_write(path, text, strlen(text));
    return path;
}

static char *contents(const char *path, size_t *size) {
    Error error;
    char *bytes = file_read(path, LARGEST_SAMPLE, size, &error);
    assert_non_null(bytes);
    return bytes;
}

void sample_gzip(const char *path, const char *packed_path) {
    size_t size = 0;
    char *bytes = contents(path, &size);
    gzFile file = gzopen(packed_path, "wb");
    assert_int_equal(gzwrite(file, bytes, (unsigned)size), size);
    assert_int_equal(gzclose(file), Z_OK);
    free(bytes);
}

void sample_archive(const char *path, const char *const *members, const char *const *files) {
    struct archive *archive = archive_write_new();
    if (name_has_extension(path, "tgz")) {
        archive_write_set_format_ustar(archive);
        archive_write_add_filter_gzip(archive);
    } else {
        archive_write_set_format_zip(archive);
    }
    assert_int_equal(archive_write_open_filename(archive, path), ARCHIVE_OK);
    for (; *members; members++, files++) {
        size_t size = 0;
        char *bytes = contents(*files, &size);
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, *members);
        archive_entry_set_mode(entry, AE_IFREG | 0644);
        archive_entry_set_size(entry, (la_int64_t)size);
        assert_int_equal(archive_write_header(archive, entry), ARCHIVE_OK);
        assert_int_equal(archive_write_data(archive, bytes, size), size);
        archive_entry_free(entry);
        free(bytes);
    }
    assert_int_equal(archive_write_free(archive), ARCHIVE_OK);
}

static void put_number(FILE *file, const char *type, double value) {
    union {
        int64_t integer;
        float f32;
        double f64;
        uint8_t bytes[8];
    } number = {.integer = (int64_t)value};
    const int width = type[2] - '0';
    if (type[1] == 'f' && width == 4)
        number.f32 = (float)value;
    else if (type[1] == 'f')
        number.f64 = value;
    for (int i = 0; i < width; i++)
        fputc(number.bytes[type[0] == '>' ? width - 1 - i : i], file);
}

/* The axes of an array of images, and how far one step along each moves in Images.pixels. */
typedef struct {
    int rank, sizes[4], steps[4];
} Axes;

static Axes axes_of(Shape shape, int count, Encoding how) {
    const int area = shape.height * shape.width;
    const int down = how.transposed ? 1 : shape.width, right = how.transposed ? shape.width : 1;
    const int rows = how.transposed ? shape.width : shape.height, columns = area / rows,
              size = shape.channels * area;
    if (shape.channels == 1)
        return (Axes){3, {count, rows, columns}, {size, down, right}};
    if (how.channels_last)
        return (Axes){4, {count, rows, columns, shape.channels}, {size, down, right, area}};
    return (Axes){4, {count, shape.channels, rows, columns}, {size, area, down, right}};
}

static void put_pixels(FILE *file, Axes axes, const Images *images, Encoding how) {
    for (int position = 0; position < axes.sizes[0] * axes.steps[0]; position++) {
        int index = 0;
        for (int i = 0, rest = position; i < axes.rank; i++) {
            const int axis = how.column_major ? i : axes.rank - 1 - i;
            index += rest % axes.sizes[axis] * axes.steps[axis];
            rest /= axes.sizes[axis];
        }
        put_number(file, how.type, images->pixels[index] * how.white / 255);
    }
    assert_int_equal(fclose(file), 0);
}

static void put_labels(FILE *file, const Images *images, const char *type) {
    for (int i = 0; i < images->count; i++)
        put_number(file, type, images->labels[i]);
    assert_int_equal(fclose(file), 0);
}

static FILE *create_idx(const char *path, const char *type, int rank, const int *sizes) {
    static const char types[] = "u1 i1 .. i2 i4 f4 f8";
    FILE *file = create(path);
    put_number(file, ">u4", (int)(8 + (strstr(types, type + 1) - types) / 3) << 8 | rank);
    for (int axis = 0; axis < rank; axis++)
        put_number(file, ">u4", sizes[axis]);
    return file;
}

void sample_idx(const char *images_path, const char *labels_path, Shape shape, const Images *images,
                Encoding how) {
    const Axes axes = axes_of(shape, images->count, how);
    put_pixels(create_idx(images_path, how.type, axes.rank, axes.sizes), axes, images, how);
    put_labels(create_idx(labels_path, how.type, 1, &images->count), images, how.type);
}

static FILE *create_npy(const char *path, const char *type, bool column_major, const char *shape) {
    enum { LENGTH = 118 };
    char dictionary[2 * LENGTH];
    snprintf(dictionary, sizeof dictionary, "{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }", type,
             column_major ? "True" : "False", shape);
    FILE *file = create(path);
    fprintf(file, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, LENGTH, 0, LENGTH - 1, dictionary);
    return file;
}

void sample_npy(const char *images_path, const char *labels_path, Shape shape, const Images *images,
                Encoding how) {
    const Axes axes = axes_of(shape, images->count, how);
    char sizes[64];
    int length = snprintf(sizes, sizeof sizes, "%d,", images->count);
    put_labels(create_npy(labels_path, how.type, false, sizes), images, how.type);
    for (int axis = 1; axis < (how.flat ? 2 : axes.rank); axis++)
        length += snprintf(sizes + length, sizeof sizes - length, " %d,",
                           how.flat ? axes.steps[0] : axes.sizes[axis]);
    put_pixels(create_npy(images_path, how.type, how.column_major, sizes), axes, images, how);
}

void sample_npy_raw(const char *path, const char *type, const char *shape, const void *bytes, size_t size) {
    FILE *file = create_npy(path, type, false, shape);
    fwrite(bytes, 1, size, file);
    assert_int_equal(fclose(file), 0);
}

const char *sample_idx_folder(const char *folder, const Dataset *dataset) {
    const Encoding bytes = {.type = ">u1", .white = 255};
    sample_idx(sample_path("%s/train-images-idx3-ubyte", folder),
               sample_path("%s/train-labels-idx1-ubyte", folder), dataset->shape, &dataset->train, bytes);
    sample_idx(sample_path("%s/t10k-images-idx3-ubyte", folder),
               sample_path("%s/t10k-labels-idx1-ubyte", folder), dataset->shape, &dataset->test, bytes);
    return scratch_path(folder);
}

json_t *sample_settings(const char *data, const char *options) {
    json_auto_t *given = json_pack("{s:s}", "data", data);
    char key[64], value[64];
    for (int length = 0; sscanf(options, " %63[^=]=%63s%n", key, value, &length) == 2; options += length)
        json_object_set_new(given, key, json_string(value));
    Error error;
    json_t *settings = settings_resolve((const Setting *const[]){data_settings, NULL}, given, NULL, &error);
    if (!settings)
        fail_msg("%s", error.message);
    return settings;
}

bool sample_try(const char *data, const char *options, Dataset *dataset, Error *error) {
    json_auto_t *settings = sample_settings(data, options);
    return dataset_load(settings, dataset, error);
}

Dataset sample_load(const char *data, const char *options) {
    Dataset dataset;
    Error error;
    if (!sample_try(data, options, &dataset, &error))
        fail_msg("%s", error.message);
    return dataset;
}

Dataset sample_read(const char *data, const char *options) {
    json_auto_t *settings = sample_settings(data, options);
    Dataset dataset;
    Error error;
    if (!dataset_read(settings, NULL, &dataset, &error))
        fail_msg("%s", error.message);
    return dataset;
}

void assert_loads_as(const char *data, const char *options, const Dataset *expected) {
    Dataset dataset = sample_load(data, options);
    if (strcmp(dataset.hash.hex, expected->hash.hex) != 0)
        fail_msg("%s %s was misread", data, options);
    assert_int_equal(dataset.classes, expected->classes);
    dataset_free(&dataset);
}

void assert_refused(const char *data, const char *options, const char *file, const char *cause) {
    Dataset dataset;
    Error error;
    if (sample_try(data, options, &dataset, &error))
        fail_msg("%s %s was accepted", data, options);
    assert_bad_input(&error, file);
    assert_bad_input(&error, cause);
}

void assert_survives_damage(const char *data, const char *file, bool cuts_show) {
    size_t size = 0;
    char *whole = contents(file, &size), *damaged = allocate(size, 1);
    for (int trial = 0; trial < DAMAGE_TRIALS; trial++) {
        Random random = sample_stream(trial);
        const bool cut = trial % 3 == 0;
        const int reach =
            trial % 2 && size > 128 ? 128 : (int)size; /* half of the trials go for the header */
        memcpy(damaged, whole, size);
        for (int i = 0; !cut && i <= trial % 4; i++)
            damaged[random_below(&random, reach)] = (char)random_below(&random, 256);
        sample_write(file, damaged, cut ? (size_t)random_below(&random, reach) : size);
        Dataset dataset;
        Error error;
        if (sample_try(data, "", &dataset, &error)) {
            assert_false(cut && cuts_show);
            for (int i = 0; i < dataset.train.count; i++)
                assert_in_range(dataset.train.labels[i], 0, dataset.classes - 1);
            dataset_free(&dataset);
        } else {
            assert_bad_input(&error, data);
        }
    }
    sample_write(file, whole, size);
    free(whole);
    free(damaged);
}
