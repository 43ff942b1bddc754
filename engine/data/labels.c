#include "data/labels.h"

#include "base/memory.h"
#include "data/limits.h"
#include "data/names.h"

#include <stdlib.h>
#include <string.h>

bool label_from_number(double value, int *label, Error *error) {
    if (!(value >= 0 && value <= LARGEST_LABEL) || value != (int)value)
        return bad_input(error, "the label %.10g is out of range: it must be a whole number from 0 to %d",
                         value, LARGEST_LABEL);
    *label = (int)value;
    return true;
}

bool label_from_name(Reading *reading, const char *name, int *label, Error *error) {
    if (!json_object_get(reading->class_ids, name)) {
        const json_int_t id = (json_int_t)json_object_size(reading->class_ids);
        if (id > LARGEST_LABEL)
            return bad_input(error, "there are more than the limit of %d classes", LARGEST_LABEL + 1);
        json_object_set_new_nocheck(reading->class_ids, name, json_integer(id));
    }
    *label = -1 - (int)json_integer_value(json_object_get(reading->class_ids, name));
    return true;
}

static int by_bytes(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* A name in some older encoding keeps its ASCII letters, so that it can be stored as JSON. */
static json_t *storable(const char *name) {
    json_t *text = json_string(name);
    if (text)
        return text;
    char *plain = memcpy(allocate(strlen(name) + 1, 1), name, strlen(name) + 1);
    for (char *letter = plain; *letter; letter++)
        if (*letter & 0x80)
            *letter = '?';
    text = json_string(plain);
    free(plain);
    return text;
}

/* Typed labels vary. Single letters are exempt: in handwriting, A and a are two classes. */
static void note_near_twins(Reading *reading, const char *const *names, size_t count) {
    enum { MOST_COMPARED = 300 };
    for (size_t i = 0; i < count && count <= MOST_COMPARED; i++)
        for (size_t other = 0; other < i; other++)
            if (strlen(names[i]) > 1 && names_are_alike(names[other], names[i])) {
                notice_add(reading->notice,
                           "'%.50s' and '%.50s' are two classes; if they are one, spell them alike.",
                           names[other], names[i]);
                return;
            }
}

/* The final label of each provisional one, to be freed. */
static int *number_names(Reading *reading, Dataset *dataset) {
    const size_t count = json_object_size(reading->class_ids);
    const char **names = allocate(count, sizeof *names), *name;
    json_t *id;
    json_object_foreach(reading->class_ids, name, id) {
        names[json_integer_value(id)] = name;
    }
    qsort(names, count, sizeof *names, by_bytes);
    note_near_twins(reading, names, count);
    int *labels = allocate(count, sizeof *labels);
    dataset->class_names = count ? json_array() : NULL;
    for (size_t i = 0; i < count; i++) {
        labels[json_integer_value(json_object_get(reading->class_ids, names[i]))] = (int)i;
        json_array_append_new(dataset->class_names, storable(names[i]));
    }
    free(names);
    return labels;
}

/* One slip in typing or encoding makes a class of one image. */
static void note_lone_class(Reading *reading, const Dataset *dataset) {
    const Images *images = &dataset->train;
    int *counts = allocate(dataset->classes, sizeof *counts);
    for (int i = 0; images->labels && i < images->count; i++)
        counts[images->labels[i]]++;
    for (int label = 0; label < dataset->classes && images->count > 2 * dataset->classes; label++)
        if (counts[label] == 1) {
            notice_add(reading->notice, "The class '%.50s' has only one image; is it misspelt?",
                       json_string_value(json_array_get(dataset->class_names, label)));
            break;
        }
    free(counts);
}

bool labels_settle(Reading *reading, Dataset *dataset, Error *error) {
    int *final = number_names(reading, dataset);
    bool numbered = false;
    Images *splits[] = {&dataset->train, &dataset->test};
    for (size_t split = 0; split < COUNT_OF(splits); split++)
        for (int i = 0; splits[split]->labels && i < splits[split]->count; i++) {
            int *label = &splits[split]->labels[i];
            numbered |= *label >= 0;
            if (*label < 0)
                *label = final[-1 - *label];
            if (*label >= dataset->classes)
                dataset->classes = *label + 1;
        }
    free(final);
    if (dataset->class_names && !numbered)
        note_lone_class(reading, dataset);
    return !numbered || !dataset->class_names ||
           bad_input(error, "one file's labels are numbers, and another's are names such as '%.50s'",
                     json_string_value(json_array_get(dataset->class_names, 0)));
}
