#include "run/description.h"

#include "base/memory.h"
#include "run/state.h"

#include <stdlib.h>
#include <string.h>

#define SIZES_AND_HASH "{si si si si si si ss}"

static json_t *labels_text(const Images *images) {
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    for (int i = 0; i < images->count; i++)
        fprintf(stream, "%d ", images->labels[i]);
    fclose(stream);
    json_t *string = json_string(text);
    free(text);
    return string;
}

/* A known set's labels decide nothing in a plan, so it is described without its files. */
json_t *description_make(const json_t *settings, char notice[DATASET_NOTICE_SIZE], Error *error) {
    const bool known = dataset_is_known(setting_text(settings, "data"));
    Dataset data;
    if (!(known ? dataset_describe : dataset_load)(settings, &data, error))
        return NULL;
    json_t *description =
        json_pack(SIZES_AND_HASH, "channels", data.shape.channels, "height", data.shape.height, "width",
                  data.shape.width, "classes", data.classes, "train", data.train.count, "test",
                  data.test.count, "hash", data.hash.hex);
    if (!known) {
        const Digest test = dataset_hash(&(Dataset){.shape = data.shape, .test = data.test});
        json_object_set_new(description, "test_hash", json_string(test.hex));
        json_object_set_new(description, "train_labels", labels_text(&data.train));
        json_object_set_new(description, "test_labels", labels_text(&data.test));
    }
    if (data.class_names)
        json_object_set(description, "class_names", data.class_names);
    if (data.unlabelled)
        json_object_set_new(description, "unlabelled", json_true());
    memcpy(notice, data.notice, DATASET_NOTICE_SIZE);
    dataset_free(&data);
    return description;
}

static bool read_labels(const json_t *text, int classes, Images *images) {
    char *cursor = (char *)json_string_value(text);
    if (!cursor || images->count < 0 || (size_t)images->count > json_string_length(text))
        return !cursor && images->count >= 0;
    images->labels = allocate(images->count, sizeof(int));
    for (int i = 0; i < images->count; i++) {
        const char *start = cursor;
        const long label = strtol(start, &cursor, 10);
        if (cursor == start || label < 0 || label >= classes)
            return false;
        images->labels[i] = (int)label;
    }
    return true;
}

bool description_read(const json_t *description, Dataset *data, Error *error) {
    const char *hash;
    *data = (Dataset){0};
    if (json_unpack((json_t *)description, SIZES_AND_HASH, "channels", &data->shape.channels, "height",
                    &data->shape.height, "width", &data->shape.width, "classes", &data->classes, "train",
                    &data->train.count, "test", &data->test.count, "hash", &hash) == 0 &&
        read_labels(json_object_get(description, "train_labels"), data->classes, &data->train) &&
        read_labels(json_object_get(description, "test_labels"), data->classes, &data->test)) {
        snprintf(data->hash.hex, sizeof data->hash.hex, "%s", hash);
        data->unlabelled = json_is_true(json_object_get(description, "unlabelled"));
        data->class_names = json_incref(json_object_get(description, "class_names"));
        return true;
    }
    dataset_free(data);
    return bad_input(error, "the stored description of the data is damaged");
}

Digest description_test_images(const json_t *description, const json_t *settings) {
    const char *key = json_object_get(description, "test_hash") ? "test_hash" : "hash";
    const long long all = setting_integer(description, "test"),
                    limit = setting_integer(settings, "test_limit");
    char text[128];
    return digest_of(text,
                     snprintf(text, sizeof text, "%.64s %lld %d", setting_text(description, key),
                              limit > 0 && limit < all ? limit : all, test_limit_lacks_a_digit(settings)));
}
