#include "data/dataset.h"

#include "base/files.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

const Setting data_settings[] = {
    {"data", SETTING_TEXT, "mnist", "a known set's name, or a path", .role = ROLE_CONTENT},
    {0},
};

static const Digest MNIST_HASH = {"f432ac770845baaad3b9d90bd36f3b41c28d4acbdd4400da9429cce061fb966c"};
static const Digest FASHION_HASH = {"7a455deacae0a80cf326fbf6fe90dd9ba5979902a2cb3afe4b032258c27ba15b"};

bool dataset_is_known(const char *name) {
    return strcmp(name, "mnist") == 0 || strcmp(name, "fashion") == 0;
}

static uint8_t *read_idx(const char *folder, const char *name, int rank, int *sizes, Error *error) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    if (!path_exists(path))
        snprintf(path, sizeof path, "%s/%s.gz", folder, name);
    gzFile file = gzopen(path, "rbe");
    uint8_t header[16] = {0}, *values = NULL;
    if (file && gzread(file, header, 4 + 4 * rank) == 4 + 4 * rank && header[2] == 8 && header[3] == rank) {
        double count = 1;
        for (const uint8_t *size = header + 4; size < header + 4 + 4 * rank; size += 4)
            count *= *sizes++ = (size[0] & 127) << 24 | size[1] << 16 | size[2] << 8 | size[3];
        values = count < 1e9 ? allocate((size_t)count + 1, 1) : NULL;
        if (values && gzread(file, values, (unsigned)count + 1) != count) {
            free(values);
            values = NULL;
        }
    }
    gzclose(file);
    if (!values)
        bad_input(error, "%s is missing, cut short or not an IDX file", path);
    return values;
}

static bool read_split(const char *folder, const char *split, Dataset *dataset, Images *images,
                       Error *error) {
    char name[64];
    int sizes[3] = {0};
    snprintf(name, sizeof name, "%s-images-idx3-ubyte", split);
    images->pixels = read_idx(folder, name, 3, sizes, error);
    snprintf(name, sizeof name, "%s-labels-idx1-ubyte", split);
    uint8_t *labels = images->pixels ? read_idx(folder, name, 1, &images->count, error) : NULL;
    if (!labels)
        return false;
    dataset->shape = (Shape){1, sizes[1], sizes[2]};
    images->labels = allocate(images->count, sizeof(int));
    for (int i = 0; i < images->count; i++) {
        images->labels[i] = labels[i];
        if (labels[i] >= dataset->classes)
            dataset->classes = labels[i] + 1;
    }
    free(labels);
    return images->count == sizes[0] ||
           bad_input(error, "%s: the counts of images and labels differ", folder);
}

/* Stored results carry this hash, so its definition must never change. */
static Digest hash_of(const Dataset *dataset) {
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

bool dataset_load(const json_t *settings, Dataset *dataset, Error *error) {
    const char *folder = setting_text(settings, "data");
    const Path mnist = path_join(getenv("HOME"), ".cache/dbpc/mnist");
    if (dataset_is_known(folder))
        folder = setting_is(settings, "data", "mnist") ? mnist.text : "/usr/share/datasets/fashion-mnist";
    *dataset = (Dataset){0};
    if (!read_split(folder, "train", dataset, &dataset->train, error) ||
        !read_split(folder, "t10k", dataset, &dataset->test, error)) {
        dataset_free(dataset);
        return false;
    }
    dataset->hash = hash_of(dataset);
    return true;
}

bool dataset_describe(const json_t *settings, Dataset *dataset, Error *error) {
    if (dataset_is_known(setting_text(settings, "data"))) {
        *dataset = (Dataset){.shape = {1, 28, 28}, .classes = 10, .train.count = 60000, .test.count = 10000};
        dataset->hash = setting_is(settings, "data", "mnist") ? MNIST_HASH : FASHION_HASH;
        return true;
    }
    const bool loaded = dataset_load(settings, dataset, error);
    dataset_free(dataset);
    return loaded;
}

void dataset_free(Dataset *dataset) {
    Images *splits[] = {&dataset->train, &dataset->test};
    for (size_t i = 0; i < COUNT_OF(splits); i++) {
        free(splits[i]->pixels);
        free(splits[i]->labels);
        *splits[i] = (Images){.count = splits[i]->count};
    }
}
