/* Tables that list pictures by name, each with its label and perhaps its split. */
#include "data/layouts/layouts.h"

#include "data/formats/rows.h"

typedef struct {
    const Reading *reading;
    Inventory *inventory;
    json_t *by_stem; /* the pictures' indices, by their own names without the ending */
    json_t *agreed;  /* the label that the table gives to each class folder */
    Item *table;
    Columns columns;
    int title_rows;
    bool started;
    size_t file_column;
    bool needed; /* so that its faults matter */
} List;

static size_t stem_length(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot ? (size_t)(dot - name) : strlen(name);
}

/* How well the folders before two names agree, from their ends; -1 if the innermost differ. */
static int agreement(const char *cell, size_t in_cell, const char *path, size_t in_path) {
    int folders = 0;
    for (; in_cell > 0 && in_path > 0; in_cell--, in_path--) {
        if ((cell[in_cell - 1] == '\\' ? '/' : cell[in_cell - 1]) != path[in_path - 1])
            return folders > 1 ? folders - 1 : -1;
        folders += path[in_path - 1] == '/';
    }
    return folders;
}

/* A cell may lack the ending and the folders, or have more folders. Returns how many pictures fit it best. */
static int find_picture(const List *list, const char *cell, Item **found) {
    cell += strspn(cell, "./\\");
    const char *name = cell + strlen(cell);
    while (name > cell && name[-1] != '/' && name[-1] != '\\')
        name--;
    const json_t *bare = json_object_get(list->by_stem, name);
    const json_t *indices = bare ? bare : json_object_getn(list->by_stem, name, stem_length(name));
    int best = -1, count = 0;
    for (size_t i = 0; i < json_array_size(indices); i++) {
        Item *item = &list->inventory->items[json_integer_value(json_array_get(indices, i))];
        const char *own = name_last_part(item->name);
        const int folders = agreement(cell, (size_t)(name - cell), item->name, (size_t)(own - item->name));
        const int score = 2 * folders + (item->use == list->table->use);
        if (folders < 0 || score < best || (!bare && strcasecmp(own, name) != 0))
            continue;
        count = score > best ? 1 : count + 1;
        best = score;
        *found = item;
    }
    return count;
}

/* A number stands for a picture only under a name that says so, or first of two columns. */
static Item *find_file_column(List *list, const Row *row) {
    for (int numbers = 0; numbers <= 1; numbers++)
        for (size_t column = 0; column < row->count; column++) {
            const char *heading = column_name(&list->columns, column);
            const bool fit = !name_has_any(heading, "class label") &&
                             (numbers ? name_has_any(heading, "id image img file filename name") ||
                                            (column == 0 && row->count == 2)
                                      : !row->cells[column].is_number);
            Item *item;
            if (fit && find_picture(list, row->cells[column].text, &item)) {
                list->file_column = column;
                return item;
            }
        }
    return NULL;
}

static bool has_class(const Item *item) {
    return item->class_name && !item->class_is_weak && !item->listed;
}

/* Beside class folders a table is read for its splits, and to see that any labels that it claims agree. */
static bool start_list(List *list, const Row *row, const Item *first, Error *error) {
    Columns *columns = &list->columns;
    if (json_array_size(columns->header) < row->count)
        columns_name(columns, NULL);
    list->needed = !has_class(first);
    if (!columns_of_list(list->reading, row, list->file_column, columns, error))
        return false;
    if (!list->needed && columns->label_assumed && !name_says_labels(list->table->name))
        columns->labels.count = 0;
    list->needed &= columns->labels.count > 0;
    list->started = columns->labels.count > 0 || has_class(first) || list->reading->unlabelled;
    return list->started || bad_input(error, "it holds no labels");
}

static bool take_label(List *list, Item *item, const char *label, Error *error) {
    if (has_class(item)) {
        json_t *usual = json_object_get(list->agreed, item->class_name);
        if (!usual)
            json_object_set_new_nocheck(list->agreed, item->class_name, usual = json_string_nocheck(label));
        const bool agrees = strcmp(json_string_value(usual), label) == 0;
        list->needed |= !agrees;
        return agrees || bad_input(error,
                                   "the folder %s holds '%.50s' and '%.50s'; say data_label='%.50s' to go by "
                                   "this table, or data_label=first for the folders",
                                   item->class_name, json_string_value(usual), label,
                                   column_name(&list->columns, list->columns.labels.at[0]));
    }
    list->needed = list->table->labels_pictures = true;
    if (item->listed && strcmp(item->class_name, label) != 0)
        return bad_input(error, "%s is listed twice, with different labels", item->path);
    item->class_name = inventory_keep(list->inventory, label, strlen(label));
    item->used |= item->form == FORM_OTHER_PICTURE;
    return item->listed = true;
}

static bool take_row(void *context, const Row *row, Error *error) {
    List *list = context;
    Item *item = list->started ? NULL : find_file_column(list, row);
    if (!list->started && !item) {
        bool names = row->count > json_array_size(list->columns.header);
        for (size_t i = 1; i < row->count; i++)
            names |= name_has_any(row->cells[i].text, "label class file filename path");
        if (names)
            columns_name(&list->columns, row);
        return ++list->title_rows <= MOST_TITLE_ROWS || bad_input(error, "it lists no picture");
    }
    if (item && !start_list(list, row, item, error))
        return false;
    const char *file = row_cell(row, list->file_column)->text;
    const int count = find_picture(list, file, &item);
    if (count == 0 && (row->count == 1 || strcasecmp(row->cells[0].text, "total") == 0))
        return true; /* a remark */
    if (count != 1)
        return !list->needed ||
               bad_input(error, "%s picture '%.200s'",
                         count ? "only a folder can tell which is the" : "there is no", file);
    Use use;
    if (!columns_split(&list->columns, row, &use, error))
        return list->needed = true, false;
    use = use ? use : list->table->use;
    if (use && item->split_is_listed && use != item->use)
        return list->needed = true, bad_input(error, "%s is listed twice, in different splits", item->path);
    if (use && !(has_class(item) && item->use))
        item->use = use, item->split_is_listed = list->table->labels_pictures = true;
    if (list->columns.labels.count == 0)
        return true;
    Cell label;
    int number = 0;
    char digits[16];
    if (!columns_label(&list->columns, row, &label, error) ||
        (label.is_number && !label_from_number(label.number, &number, error)))
        return false;
    snprintf(digits, sizeof digits, "%d", number);
    return take_label(list, item, label.is_number ? digits : label.text, error);
}

static json_t *index_by_stem(const Inventory *inventory) {
    json_t *by_stem = json_object();
    each_item (inventory) {
        const char *name = name_last_part(item->name);
        if (item_is_picture(item) && !json_object_getn(by_stem, name, stem_length(name)))
            json_object_setn_new_nocheck(by_stem, name, stem_length(name), json_array());
        if (item_is_picture(item))
            json_array_append_new(json_object_getn(by_stem, name, stem_length(name)),
                                  json_integer(item - inventory->items));
    }
    return by_stem;
}

bool layout_of_lists(const Reading *reading, Inventory *inventory, Error *error) {
    json_auto_t *by_stem = NULL;
    bool listed[USE_COUNT] = {0}, any = false;
    each_item (inventory) {
        if (item->form != FORM_TEXT ||
            name_has_any(name_last_part(item->name), "submission classmap mapping readme json md"))
            continue;
        by_stem = by_stem ? by_stem : index_by_stem(inventory);
        json_auto_t *agreed = json_object();
        List list = {reading, inventory, by_stem, agreed, item};
        item->use = name_use(item->name);
        const bool read = rows_read(item->file, take_row, &list, error) || !list.needed;
        columns_free(&list.columns);
        if (!placed(read, error, "%s", item->path))
            return false;
    }
    each_item (inventory)
        listed[item->use] |= item->listed, any |= item->listed;
    each_item (inventory)
        item->used &= !item_is_picture(item) || item->listed || has_class(item) || !listed[item->use];
    return any || !reading->label[0] ||
           bad_input(error, "no table of the pictures has '%.50s' (data_label)", reading->label);
}
