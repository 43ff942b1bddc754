/* Folders of PNG and JPEG files. */
#include "data/collection.h"

#include "base/files.h"
#include "base/memory.h"
#include "data/convert.h"
#include "data/labels.h"
#include "data/limits.h"
#include "data/picture.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    Use use;
    const char *class_name; /* inside `name`, up to the next slash; NULL outside any class folder */
    double serial;          /* the last number in the file's own name */
} Item;

typedef struct {
    char text[NAME_MAX + 1];
} Piece;

static Piece first_piece(const char *path) {
    Piece piece;
    snprintf(piece.text, sizeof piece.text, "%.*s", (int)strcspn(path, "/"), path);
    return piece;
}

static double serial_of(const char *name) {
    double serial = 0;
    for (const char *start = name = name_last_part(name); *name; name++)
        if (isdigit((unsigned char)*name))
            serial = (name > start && isdigit((unsigned char)name[-1]) ? 10 * serial : 0) + (*name - '0');
    return serial;
}

/* Unpacking often leaves a folder or two around everything. The last folder may be a class, so it stays. */
static size_t wrapping_length(const json_t *names) {
    const char *first = json_string_value(json_array_get(names, 0));
    size_t length = strlen(first);
    bool all_nested = true;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        while (length > 0 && (first[length - 1] != '/' || strncmp(name, first, length) != 0))
            length--;
    }
    for (size_t i = 0; i < json_array_size(names); i++)
        all_nested = all_nested && strchr(json_string_value(json_array_get(names, i)) + length, '/');
    if (length > 0 && !all_nested)
        for (length--; length > 0 && first[length - 1] != '/';)
            length--;
    return length;
}

/* `parents` has the folders that hold classes. Pictures in a folder beside those are a class too, even if it
 * is called train, like the vehicle. */
static Item item_of(const char *name, size_t wrapping, const json_t *parents) {
    Item item = {.name = name, .serial = serial_of(name)};
    for (const char *rest = name + wrapping; strchr(rest, '/') && !item.class_name;
         rest = strchr(rest, '/') + 1) {
        const Piece folder = first_piece(rest);
        const Use use = folder_use(folder.text);
        const bool beside_classes =
            strchr(rest, '/') == strrchr(rest, '/') && json_object_getn(parents, name, (size_t)(rest - name));
        if (use == USE_UNSTATED || beside_classes)
            item.class_name = rest;
        else
            item.use = use;
    }
    return item;
}

/* By number before class: files named by their place in a set get that order back, and others alternate
 * between the classes, so that the first N images are a fair sample. */
static int by_serial(const void *left, const void *right) {
    const Item *a = left, *b = right;
    if (a->use != b->use)
        return a->use < b->use ? -1 : 1;
    return a->serial != b->serial ? (a->serial < b->serial ? -1 : 1) : strcmp(a->name, b->name);
}

static bool classes_are_numbers(const Item *items, size_t count) {
    for (const Item *item = items; item < items + count; item++)
        if (item->class_name && (item->class_name[strspn(item->class_name, "0123456789")] != '/' ||
                                 strtol(item->class_name, NULL, 10) > LARGEST_LABEL))
            return false;
    return true;
}

static bool label_items(Reading *reading, const Item *items, int count, bool numbered, Images *images,
                        Error *error) {
    const Item *inside = NULL, *outside = NULL;
    for (const Item *item = items; item < items + count; item++)
        *(item->class_name ? &inside : &outside) = item;
    if (inside && outside)
        return bad_input(error, "%s is in no class's folder, as %s is; move it into one, or away",
                         outside->name, inside->name);
    images->labels = inside ? allocate(count, sizeof(int)) : NULL;
    for (int i = 0; inside && i < count; i++) {
        const Piece name = first_piece(items[i].class_name);
        if (numbered)
            images->labels[i] = (int)strtol(name.text, NULL, 10);
        else if (!label_from_name(reading, name.text, &images->labels[i], error))
            return false;
    }
    return true;
}

/* The part is grey until a picture has colour. */
static bool fit_part(Reading *reading, Shape shape, Part *part, Error *error) {
    const Shape to = convert_target(reading, shape);
    if (to.height > LONGEST_SIDE || to.width > LONGEST_SIDE)
        return bad_input(error,
                         "it is %dx%d, and the limit for a side is %d; scale it with data_size=HEIGHTxWIDTH",
                         to.height, to.width, LONGEST_SIDE);
    if (!part->images.pixels) {
        if (!reading_reserve(reading, (double)part->images.count * (double)shape_size(to), error))
            return false;
        part->shape = to;
        part->images.pixels = allocate(part->images.count, shape_size(to));
    }
    if (to.height != part->shape.height || to.width != part->shape.width)
        return bad_input(error,
                         "it is %dx%d, and those before it are %dx%d; scale all with data_size=HEIGHTxWIDTH",
                         to.height, to.width, part->shape.height, part->shape.width);
    return to.channels <= part->shape.channels || convert_part(reading, part, to, error);
}

static bool read_items(Reading *reading, const char *folder, const Item *items, Part *part, json_t *paths,
                       Error *error) {
    for (int i = 0; i < part->images.count; i++) {
        const Path path = path_join(folder, items[i].name);
        const char *shown = strcmp(folder, ".") == 0 ? items[i].name : path.text;
        Picture picture;
        if (!picture_read(shown, &picture, error))
            return false;
        const bool fits = fit_part(reading, picture.shape, part, error);
        if (fits)
            convert_image(picture.shape, picture.pixels, part->shape,
                          part->images.pixels + i * shape_size(part->shape));
        free(picture.pixels);
        if (!fits) {
            error_place(error, "%s", shown);
            return false;
        }
        json_array_append_new(paths, json_string_nocheck(shown));
    }
    return convert_as_asked(reading, part, false, error);
}

static bool read_splits(Reading *reading, const char *folder, const Item *items, size_t count,
                        Collection *collection, Error *error) {
    const bool numbered = classes_are_numbers(items, count);
    int counts[USE_COUNT] = {0};
    for (size_t i = 0; i < count; i++)
        counts[items[i].use]++;
    for (Use use = 0; use < USE_COUNT; items += counts[use++]) {
        if (counts[use] == 0)
            continue;
        if (use_is_left_out(use, counts[USE_TRAIN], counts[USE_TEST])) {
            notice_add(reading->notice, "%d pictures, such as %.200s, are not used.", counts[use],
                       items->name);
            continue;
        }
        Part *part = &collection->parts[use];
        part->images.count = counts[use];
        collection->pictures[use] = json_array();
        if (!label_items(reading, items, counts[use], numbered, &part->images, error)) {
            error_place(error, "%s", folder);
            return false;
        }
        if (!read_items(reading, folder, items, part, collection->pictures[use], error))
            return false;
    }
    return true;
}

bool collect_pictures(Reading *reading, const char *folder, const json_t *names, Collection *collection,
                      Error *error) {
    if (reading->has_range)
        return bad_input(error, "data_range does not apply to PNG and JPEG files, which state their own");
    const size_t count = json_array_size(names), wrapping = wrapping_length(names);
    Item *items = allocate(count, sizeof *items);
    json_auto_t *parents = json_object();
    for (size_t i = 0; i < count; i++) {
        const Item item = item_of(json_string_value(json_array_get(names, i)), wrapping, NULL);
        if (item.class_name)
            json_object_setn_new_nocheck(parents, item.name, (size_t)(item.class_name - item.name),
                                         json_true());
    }
    for (size_t i = 0; i < count; i++)
        items[i] = item_of(json_string_value(json_array_get(names, i)), wrapping, parents);
    qsort(items, count, sizeof *items, by_serial);
    const bool read = read_splits(reading, folder, items, count, collection, error);
    free(items);
    return read;
}
