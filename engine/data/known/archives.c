/* CIFAR and Tiny ImageNet, read straight from their published archives. The images come in the order that the
 * unpacked folder gives, so both are one data set. */
#include "data/known/known.h"

#include "data/core/names.h"
#include "data/formats/formats.h"

enum { LARGEST_MEMBER = 16 << 20 };

/* The current member, ended with a zero byte; to be freed. */
static char *member_bytes(Source *source, size_t *size, Error *error) {
    const size_t room = source->size < LARGEST_MEMBER ? source->size : LARGEST_MEMBER;
    char *bytes = allocate(room + 1, 1);
    if (source_read_some(source, bytes, room, size, error))
        return bytes;
    free(bytes);
    return NULL;
}

static bool is_named(const char *member, const char *name) {
    return name && strcmp(name_last_part(member), name) == 0;
}

static bool read_class_names(Source *source, Dataset *dataset, Error *error) {
    size_t size;
    auto_free char *text = member_bytes(source, &size, error);
    dataset->class_names = json_array();
    for (char *rest = text, *name; (name = strsep(&rest, "\r\n"));)
        if (name[0])
            json_array_append_new(dataset->class_names, json_string(name));
    return text;
}

/* The archive has its batches in no order, and is slow to unpack: a pass takes each that comes in turn. */
static bool read_cifar(Reading *reading, const char *path, const char *const *batches, const char *test,
                       const char *class_names, Dataset *dataset, Error *error) {
    for (const char *const *before = NULL; (*batches || !dataset->test.count) && batches != before;) {
        SOURCE(source);
        const char *name = "";
        before = batches;
        bool read = source_open_archive(&source, path, false, error);
        while (read && (read = source_next_member(&source, &name, error)) && name)
            if (is_named(name, *batches) && ++batches)
                read = cifar_read(reading, &source, name, &dataset->train, error);
            else if (!dataset->test.count && is_named(name, test))
                read = cifar_read(reading, &source, name, &dataset->test, error);
            else if (!dataset->class_names && is_named(name, class_names))
                read = read_class_names(&source, dataset, error);
        if (!read)
            return false;
    }
    return true;
}

bool cifar10_read(Reading *reading, const char *path, Dataset *dataset, Error *error) {
    static const char *const batches[] = {"data_batch_1.bin", "data_batch_2.bin", "data_batch_3.bin",
                                          "data_batch_4.bin", "data_batch_5.bin", NULL};
    dataset->class_names = json_pack("[ssssssssss]", "airplane", "automobile", "bird", "cat", "deer", "dog",
                                     "frog", "horse", "ship", "truck");
    return read_cifar(reading, path, batches, "test_batch.bin", NULL, dataset, error);
}

bool cifar100_read(Reading *reading, const char *path, Dataset *dataset, Error *error) {
    const char *names =
        strcmp(reading->label, "coarse") == 0 ? "coarse_label_names.txt" : "fine_label_names.txt";
    return read_cifar(reading, path, (const char *const[]){"train.bin", NULL}, "test.bin", names, dataset,
                      error);
}

/* Tiny ImageNet has train/CLASS/images/CLASS_N.JPEG, and val/images/val_N.JPEG with a list of their classes.
 * Its test pictures have no labels, so val is the test split. */
static const Shape TINY_SHAPE = {3, 64, 64};

static Images *tiny_split(Dataset *dataset, const char *member) {
    if (!name_has_extension(member, "jpeg"))
        return NULL;
    return strstr(member, "/train/") ? &dataset->train : strstr(member, "/val/") ? &dataset->test : NULL;
}

static bool read_val_classes(Source *source, json_t *classes, Error *error) {
    size_t size;
    auto_free char *text = member_bytes(source, &size, error);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        char picture[64], class_name[64];
        if (sscanf(line, "%63s %63s", picture, class_name) == 2)
            json_object_set_new(classes, picture, json_string(class_name));
    }
    return text;
}

static bool list_tiny(const char *path, Dataset *dataset, json_t *pictures, json_t *val_classes,
                      Error *error) {
    SOURCE(source);
    const char *name = "";
    bool read = source_open_archive(&source, path, false, error);
    while (read && (read = source_next_member(&source, &name, error)) && name)
        if (tiny_split(dataset, name))
            json_object_set_new(pictures, name, json_null());
        else if (is_named(name, "val_annotations.txt"))
            read = read_val_classes(&source, val_classes, error);
    return read;
}

static int by_serial(const void *left, const void *right) {
    const char *one = *(const char *const *)left, *other = *(const char *const *)right;
    const double gap = name_serial(one) - name_serial(other);
    return gap != 0 ? (gap > 0) - (gap < 0) : strcmp(one, other);
}

/* Gives each picture its index in its split. */
static void number_tiny(json_t *pictures, Dataset *dataset) {
    auto_free const char **names = allocate(json_object_size(pictures), sizeof *names);
    size_t count = 0;
    for (void *entry = json_object_iter(pictures); entry; entry = json_object_iter_next(pictures, entry))
        names[count++] = json_object_iter_key(entry);
    qsort(names, count, sizeof *names, by_serial);
    for (size_t i = 0; i < count; i++)
        json_object_set_new(pictures, names[i], json_integer(tiny_split(dataset, names[i])->count++));
}

static bool make_room(Reading *reading, Images *part, Error *error) {
    if (!reading_reserve(reading, (double)part->count * (double)shape_size(TINY_SHAPE), error))
        return false;
    part->shape = TINY_SHAPE;
    part->pixels = allocate(part->count, shape_size(TINY_SHAPE));
    part->labels = allocate(part->count, sizeof(int));
    return true;
}

static bool decode_tiny(Reading *reading, Source *source, uint8_t *out, Error *error) {
    size_t size;
    auto_free char *bytes = member_bytes(source, &size, error);
    Shape shape;
    auto_free uint8_t *pixels = bytes ? picture_decode(reading, bytes, size, &shape, error) : NULL;
    if (!pixels)
        return false;
    if (shape.height != TINY_SHAPE.height || shape.width != TINY_SHAPE.width)
        return bad_input(error, "it is not 64x64");
    const ptrdiff_t between_channels = shape.channels == 1 ? 0 : shape.height * shape.width;
    image_gather(TINY_SHAPE, pixels, (Steps){between_channels, shape.width, 1}, out);
    return true;
}

static int tiny_label(Reading *reading, const char *member, const json_t *val_classes) {
    const char *picture = name_last_part(member);
    const char *listed = json_string_value(json_object_get(val_classes, picture));
    char prefix[64] = "";
    sscanf(picture, "%63[^_]", prefix);
    return label_from_name(reading, listed ? listed : prefix);
}

bool tiny_imagenet_read(Reading *reading, const char *path, Dataset *dataset, Error *error) {
    json_auto_t *pictures = json_object(), *val_classes = json_object();
    if (!list_tiny(path, dataset, pictures, val_classes, error))
        return false;
    number_tiny(pictures, dataset);
    SOURCE(source);
    const char *name = "";
    bool read = make_room(reading, &dataset->train, error) && make_room(reading, &dataset->test, error) &&
                source_open_archive(&source, path, false, error);
    while (read && (read = source_next_member(&source, &name, error)) && name) {
        Images *part = tiny_split(dataset, name);
        if (!part)
            continue;
        const size_t index = (size_t)json_integer_value(json_object_get(pictures, name));
        part->labels[index] = tiny_label(reading, name, val_classes);
        read = placed(decode_tiny(reading, &source, part->pixels + index * shape_size(TINY_SHAPE), error),
                      error, "%s", name);
    }
    return read;
}
