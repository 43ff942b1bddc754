#include "data/load.h"

#include "data/layouts/layouts.h"
#include "data/transforms/transforms.h"

static const char SIZE_HINT[] = "scale all with data_size=HEIGHTxWIDTH";

static bool is_in(const Item *item, Use use) {
    return item->used && item->use == use;
}

static bool add_file(Reading *reading, const Item *item, Images *part, Error *error) {
    if (item->holds_labels && !part->pixels)
        return bad_input(error, "it holds labels, and no file of images goes with it");
    if (item->holds_labels && part->labels)
        return bad_input(error, "it holds labels for images that have their own; see data_select");
    if (item->form == FORM_TEXT)
        return table_read(reading, item->file, part, error);
    SOURCE(source);
    return source_open(&source, item->file, item->member, error) &&
           (item->form == FORM_CIFAR ? cifar_read(reading, &source, item->name, part, error)
                                     : array_read(reading, &source, item->holds_labels, part, error));
}

/* The part is grey until a picture has colour. */
static bool fit_part(Reading *reading, Shape shape, Images *part, Error *error) {
    const Shape to = convert_target(reading, shape);
    if (to.height > LONGEST_SIDE || to.width > LONGEST_SIDE)
        return bad_input(error, "it is past the limit of %d for a side; %s", LONGEST_SIDE, SIZE_HINT);
    if (!part->pixels && !reading_reserve(reading, (double)part->count * (double)shape_size(to), error))
        return false;
    if (!part->pixels)
        part->pixels = allocate(part->count, shape_size(part->shape = to));
    if (to.height != part->shape.height || to.width != part->shape.width)
        return bad_input(error, "it is %dx%d, and those before it are %dx%d; %s", to.height, to.width,
                         part->shape.height, part->shape.width, SIZE_HINT);
    return to.channels <= part->shape.channels || convert_part(reading, part, to, error);
}

static bool add_picture(Reading *reading, const Item *item, Images *part, Error *error) {
    const size_t index = json_array_size(part->paths);
    json_array_append_new(part->paths, json_string_nocheck(item->path));
    int *labels = part->labels;
    if (labels && !item->class_name)
        return bad_input(error, "it is in no class's folder, as the others are; move it into one, or away");
    if (labels && !item->listed)
        labels[index] = label_from_name(reading, item->class_name);
    else if (labels && !label_from_typed_name(reading, item->class_name, &labels[index], error))
        return false;
    Shape shape;
    auto_free uint8_t *pixels = picture_read(reading, item->file, &shape, error);
    if (!pixels || !fit_part(reading, shape, part, error))
        return false;
    convert_image(shape, pixels, part->shape, part->pixels + index * shape_size(part->shape));
    return true;
}

/* What the layout gives to one use. */
typedef struct {
    const Item *first;
    int count;
    bool has_classes;
} Supply;

static bool read_split(Reading *reading, Inventory *inventory, Supply supply, Images *part, Error *error) {
    const Item *first = supply.first;
    const bool pictures = item_is_picture(first);
    images_free(part);
    *part = pictures ? (Images){.count = supply.count, .paths = json_array()} : (Images){0};
    part->labels = supply.has_classes ? allocate(supply.count, sizeof(int)) : NULL;
    if (!pictures && !layout_check_files(inventory, first->use, error))
        return false;
    for (int labels = 0; labels <= 1; labels++)
        each_item (inventory)
            if (is_in(item, first->use) && item->holds_labels == labels &&
                !placed((pictures ? add_picture : add_file)(reading, item, part, error), error, "%s",
                        item->path))
                return false;
    /* Competitions withhold test labels, but not in IDX: there a file was lost on the way. */
    if (first->form == FORM_IDX && !part->labels && reading->saw_labels)
        return bad_input(error, "%s: its file of labels is missing", first->path);
    reading->saw_labels |= part->labels != NULL;
    const bool emnist = (first->form == FORM_IDX || first->form == FORM_TEXT) &&
                        name_has_any(name_last_part(first->name), "emnist");
    return placed(check_brightness(reading, part, error) && convert_as_asked(reading, part, emnist, error),
                  error, "%s", pictures ? inventory->path : first->path);
}

static bool serves_as_test(const Reading *reading, const Images *part) {
    return part->labels || (reading->unlabelled && part->count > 0);
}

/* The training split is the one so named, or else the first. The validation split stands in for a test split
 * that is missing or has no labels. */
static bool read_splits(Reading *reading, Inventory *inventory, Dataset *dataset, Use uses[2], Error *error) {
    Supply has[USE_COUNT] = {0};
    each_item (inventory) {
        Supply *supply = &has[item->use];
        if (item->used && (supply->count++ == 0 || supply->first->holds_labels))
            supply->first = item;
        supply->has_classes |= item->used && item->class_name;
    }
    if (has[USE_VALIDATION].has_classes && !has[USE_TEST].has_classes)
        has[USE_TEST].count = 0; /* not worth decoding */
    static const Use order[] = {USE_TRAIN, USE_UNSTATED, USE_TEST, USE_VALIDATION};
    uses[0] = uses[1] = USE_COUNT;
    for (size_t i = 0; i < COUNT_OF(order) && uses[0] == USE_COUNT; i++)
        uses[0] = has[order[i]].count ? order[i] : USE_COUNT;
    if (uses[0] == USE_COUNT)
        return bad_input(error, "%s: its tables list no picture that data_select takes", inventory->path);
    bool read = read_split(reading, inventory, has[uses[0]], &dataset->train, error);
    reading->for_training = false;
    for (Use use = USE_TEST; read && use > uses[0] && use > USE_TRAIN; use--)
        if (has[use].count && !serves_as_test(reading, &dataset->test))
            read = read_split(reading, inventory, has[uses[1] = use], &dataset->test, error);
    if (uses[1] == USE_VALIDATION)
        notice_add(reading->notice, "The validation images serve as the test split.");
    return read;
}

static bool match_shapes(Reading *reading, Images *train, Images *test, Error *error) {
    const Shape one = train->shape, other = test->pixels ? test->shape : one;
    if (one.height != other.height || one.width != other.width)
        return bad_input(error, "the training images are %dx%d and the test images %dx%d; %s", one.height,
                         one.width, other.height, other.width, SIZE_HINT);
    const Shape richer = one.channels > other.channels ? one : other;
    return convert_part(reading, train, richer, error) &&
           (!test->pixels || convert_part(reading, test, richer, error));
}

static void account_for_files(const Inventory *inventory, const Use uses[2], Dataset *dataset) {
    dataset->files = json_array();
    dataset->left_out = json_array();
    const Item *example = NULL;
    each_item (inventory) {
        const bool read = is_in(item, uses[0]) || is_in(item, uses[1]) || item->labels_pictures;
        if (!read || !item_is_picture(item))
            json_array_append_new(read ? dataset->files : dataset->left_out, json_string_nocheck(item->path));
        if (!read && (!example || (item->used && !example->used)))
            example = item;
    }
    if (example)
        notice_add(dataset->notice, "Left out: %zu of %d files, such as %.200s.",
                   json_array_size(dataset->left_out), inventory->count, example->name);
}

bool load_path(Reading *reading, const char *path, Dataset *dataset, Error *error) {
    Inventory inventory;
    Use uses[2];
    const bool read =
        inventory_take(path, &inventory, error) && layout_find(reading, &inventory, error) &&
        read_splits(reading, &inventory, dataset, uses, error) &&
        placed(match_shapes(reading, &dataset->train, &dataset->test, error), error, "%s", path);
    if (read)
        account_for_files(&inventory, uses, dataset);
    inventory_free(&inventory);
    return read;
}
