#include "data/layouts/layouts.h"

/* By number before class: files named by their place in a set get that order back, and others alternate
 * between the classes. Stored hashes depend on this order. */
static int by_serial(const void *left, const void *right) {
    const Item *a = left, *b = right;
    return a->serial != b->serial ? (a->serial < b->serial ? -1 : 1) : strcmp(a->name, b->name);
}

static bool find_pictures(Reading *reading, Inventory *inventory, Error *error) {
    each_item (inventory) {
        item->used = item->used && item_is_picture(item);
        item->serial = name_serial(item->name);
    }
    if (!layout_of_folders(reading, inventory, error) ||
        ((!reading->label[0] || label_is_column(reading)) && !layout_of_lists(reading, inventory, error)))
        return false;
    qsort(inventory->items, inventory->count, sizeof(Item), by_serial);
    return true;
}

/* Sets of pictures come with a table or two, and sets of tables with a picture or two. A picture in a format
 * that is not read counts if it is in a folder, so that no class is lost unseen. */
bool layout_find(Reading *reading, Inventory *inventory, Error *error) {
    const int files = layout_of_files(reading, inventory);
    int pictures = 0, in_folders = 0, of_images = 0;
    each_item (inventory) {
        const bool in_folder = strchr(item->name, '/');
        if (item_is_picture(item))
            item->used = inventory->alone || ((item->form == FORM_PICTURE || in_folder) &&
                                              name_has_phrase(item->name, reading->select));
        pictures += item->used && item_is_picture(item);
        in_folders += item->used && item_is_picture(item) && in_folder;
    }
    const bool in_doubt = pictures > 0 && in_folders <= files;
    each_item (inventory)
        if (in_doubt && !of_images && item->used && !item_is_picture(item))
            of_images = item->form != FORM_TEXT || table_holds_images(item->file);
    if (pictures > 0 && !of_images)
        return find_pictures(reading, inventory, error);
    each_item (inventory)
        item->used &= !item_is_picture(item);
    if (files == 0 && reading->select[0])
        return bad_input(error, "%s: no data file has '%.100s' (data_select)", inventory->path,
                         reading->select);
    Error example = {.message = "nothing"};
    each_item (inventory)
        if (files == 0 && !example.kind && item->form != FORM_HIDDEN) {
            form_of(item->file, item->member, &example);
            error_place(&example, "%s", item->name);
            example.kind = item->form == FORM_TEXT && item < inventory->items + 100
                               ? ERROR_NONE
                               : ERROR_INPUT; /* look past a README */
        }
    return files > 0 ||
           bad_input(error, "%s holds no IDX, NumPy, CSV, CIFAR binary, PNG or JPEG data; it has %s",
                     inventory->path, example.message);
}
