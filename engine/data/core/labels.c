#include "data/core/reading.h"

#include "base/spelling.h"

#include <ctype.h>

bool label_from_number(double value, int *label, Error *error) {
    if (!(value >= 0 && value <= LARGEST_LABEL) || value != (int)value)
        return bad_input(error, "the label %.10g is out of range: it must be a whole number from 0 to %d",
                         value, LARGEST_LABEL);
    *label = (int)value;
    return true;
}

static const char *first_spelling(Reading *reading, const char *name, bool loosely) {
    auto_free char *plain = spelling_plain(name, loosely);
    if (!json_object_get(reading->spellings[loosely], plain))
        json_object_set_new_nocheck(reading->spellings[loosely], plain, json_string_nocheck(name));
    return json_string_value(json_object_get(reading->spellings[loosely], plain));
}

int label_from_name(Reading *reading, const char *name) {
    json_t *ids = reading->class_ids;
    if (!json_object_get(ids, name = first_spelling(reading, name, false)))
        json_object_set_new_nocheck(ids, name, json_integer((json_int_t)json_object_size(ids)));
    return -1 - (int)json_integer_value(json_object_get(ids, name));
}

/* Letters and symbols are exempt: in handwriting, A and a are two classes, as are \Pi and \pi. */
bool label_from_typed_name(Reading *reading, const char *name, int *label, Error *error) {
    const bool is_word = name[0] & 0x80 ? strlen(name) > 4 : isalpha(name[0]) && strlen(name) > 2;
    const char *earlier = is_word ? first_spelling(reading, name, true) : name;
    return (*label = label_from_name(reading, name)) == label_from_name(reading, earlier) ||
           bad_input(error,
                     "the label is '%.50s', and an earlier one is '%.50s'; spell them alike, or more apart",
                     name, earlier);
}

static int by_bytes(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

json_t *storable_name(const char *name) {
    char plain[LONGEST_CELL + 1] = "";
    for (size_t i = 0; name[i] && i < LONGEST_CELL; i++)
        plain[i] = name[i] & 0x80 ? '?' : name[i];
    json_t *text = json_string(name);
    return text ? text : json_string(plain);
}

/* The final label of each provisional one, to be freed. */
static int *number_names(json_t *ids, Dataset *dataset) {
    const size_t count = json_object_size(ids);
    auto_free const char **names = allocate(count, sizeof *names);
    const char *name;
    bool numbers = true;
    json_t *id;
    json_object_foreach(ids, name, id) {
        names[json_integer_value(id)] = name;
        numbers &= !name[strspn(name, "0123456789")] && atof(name) <= LARGEST_LABEL;
    }
    qsort(names, count, sizeof *names, by_bytes);
    int *labels = allocate(count, sizeof *labels);
    if (!numbers)
        dataset->class_names = json_array();
    for (size_t i = 0; i < count; i++) {
        labels[json_integer_value(json_object_get(ids, names[i]))] = numbers ? atoi(names[i]) : (int)i;
        json_array_append_new(dataset->class_names, storable_name(names[i]));
    }
    return labels;
}

bool labels_settle(Reading *reading, Dataset *dataset, Error *error) {
    if (json_object_size(reading->class_ids) > LARGEST_LABEL + 1)
        return bad_input(error, "there are more than the limit of %d classes", LARGEST_LABEL + 1);
    auto_free int *final = number_names(reading->class_ids, dataset);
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
    return !numbered || !json_object_size(reading->class_ids) ||
           bad_input(error, "one file's labels are numbers, and another's are names such as '%.50s'",
                     json_object_iter_key(json_object_iter(reading->class_ids)));
}
