/* What each of a user's files is for, decided before any image is read. docs/data.md lists the layouts. */
#pragma once

#include "data/core/names.h"
#include "data/formats/formats.h"

/* A file, or an array in an .npz file. */
typedef struct {
    const char *path, *name;   /* as the user would write it, and its end, from the data's folder */
    const char *file, *member; /* to open: `member` is NULL outside an archive */
    Form form;
    bool used; /* if not, it is counted as left out */
    Use use;
    bool holds_labels, labels_pictures;
    const char *class_name; /* of a picture; or NULL */
    bool class_is_weak;     /* from a folder that may only be a container, so that a table overrules it */
    bool listed, split_is_listed; /* the class, and the use, are from a table */
    double serial;                /* the last number in a picture's own name */
} Item;

typedef struct {
    const char *path;
    size_t root_length; /* of the part of each path that is not its name */
    Item *items;
    int count;
    bool alone; /* the user named one file, so its name need not fit */
    Arena *text;
} Inventory;

#define each_item(all) for (Item *item = (all)->items; item < (all)->items + (all)->count; item++)

/* Everything at the path, in an order that does not depend on the file system. Links are followed. Call
 * inventory_free whatever the result. */
bool inventory_take(const char *path, Inventory *inventory, Error *error);
void inventory_free(Inventory *inventory);

/* A copy that lasts as long as the inventory. */
const char *inventory_keep(Inventory *inventory, const char *text, size_t length);

/* The program's own output, which an inventory passes over. May be NULL. */
extern bool (*inventory_ignores)(const char *path, bool is_folder);

/* Marks the items to read: pictures, or files that hold whole splits, with their labels after them. */
bool layout_find(Reading *reading, Inventory *inventory, Error *error);

/* Its steps for pictures: splits and classes from their folders, then from any tables that list them. */
bool layout_of_folders(const Reading *reading, Inventory *inventory, Error *error);
bool layout_of_lists(const Reading *reading, Inventory *inventory, Error *error);

/* Its steps for IDX, NumPy, CIFAR and text files. The first returns how many there are. */
int layout_of_files(const Reading *reading, Inventory *inventory);
bool layout_check_files(Inventory *inventory, Use use, Error *error);

static inline bool item_is_picture(const Item *item) {
    return item->form == FORM_PICTURE || item->form == FORM_OTHER_PICTURE;
}

/* Whether data_label names a column, as opposed to a folder. */
static inline bool label_is_column(const Reading *reading) {
    const char *label = reading->label;
    return label[0] && (strlen(label) > 5 || !name_has_any(label, "first last both"));
}
