/* [SPLIT/]CLASS/ and CLASS/SPLIT/, inside any folders that wrap them. */
#include "data/layouts/layouts.h"

#include <fnmatch.h>

#define OTHER_SPLITS "dev eval evaluation holdout pred predict unlabeled unlabelled"
#define NOT_CLASSES "annotation annotations label labels masks meta docs model models checkpoints pycache xml"

/* Neighbouring pictures of one folder. */
typedef struct {
    Item *first, *last;
    const char *rest; /* the end of the first one's name, from the folders that are still unexplained */
    Use use;
} Shelf;

typedef struct {
    const Reading *reading;
    Inventory *inventory;
    Shelf *shelves;
    int count;
} Tree;

#define each_shelf(tree) \
    for (Shelf *shelf = (tree)->shelves; shelf < (tree)->shelves + (tree)->count; shelf++)

/* The length of the path's first folder; 0 if it has none. */
static int folder_length(const char *path) {
    const char *slash = strchr(path, '/');
    return slash ? (int)(slash - path) : 0;
}

static const char *below(const char *path) {
    return folder_length(path) ? path + folder_length(path) + 1 : path;
}

static Use use_of(const char *path) {
    return folder_use(path, folder_length(path));
}

static bool same_folder(const char *one, const char *other) {
    return folder_length(one) == folder_length(other) && strncmp(one, other, folder_length(one)) == 0;
}

/* test1 and train_set, but not goods_train. */
static bool is_plain_split(const char *path) {
    return use_of(path) &&
           (!strncasecmp(path, "train", 5) || !strncasecmp(path, "test", 4) || !strncasecmp(path, "val", 3));
}

/* Unpacking often leaves a folder or two around a split. The last folder may be a class, so it stays.
 * Returns whether one such folder has all the split's pictures. */
static bool skip_wrappers(Tree *tree, Use use) {
    for (;;) {
        const char *wrapper = NULL;
        bool deeper = false;
        each_shelf (tree) {
            if (shelf->use != use)
                continue;
            if (!folder_length(shelf->rest) || (wrapper && !same_folder(wrapper, shelf->rest)))
                return false;
            wrapper = shelf->rest;
            deeper |= folder_length(below(shelf->rest)) > 0;
        }
        if (!deeper)
            return true;
        each_shelf (tree)
            shelf->rest = shelf->use == use ? below(shelf->rest) : shelf->rest;
    }
}

/* A shelf that shows the layout to be CLASS/SPLIT, or NULL. Beside train/bus, train/train is not. */
static const Shelf *find_split_in_class(const Tree *tree) {
    const Shelf *example = NULL;
    each_shelf (tree) {
        const char *inner = below(shelf->rest);
        if (is_plain_split(shelf->rest) && !use_of(inner))
            return NULL;
        const bool twofold = shelf > tree->shelves && same_folder(shelf[-1].rest, shelf->rest) &&
                             use_of(below(shelf[-1].rest)) && use_of(below(shelf[-1].rest)) != use_of(inner);
        example = use_of(inner) && (!use_of(shelf->rest) || twofold) ? shelf : example;
    }
    return example;
}

static bool take_splits_in_classes(Tree *tree, const Shelf *example, Error *error) {
    each_shelf (tree) {
        const char *inner = below(below(shelf->rest));
        shelf->use = use_of(below(shelf->rest));
        const bool nested = folder_length(inner) && !folder_is_filler(inner, folder_length(inner));
        if (folder_length(shelf->rest) && (!shelf->use || nested))
            return bad_input(error, "%s is not CLASS/SPLIT/PICTURE, which %s suggests; see data_select",
                             shelf->first->path, example->first->path);
    }
    return true;
}

/* Folders that are named like splits are classes, as a train is a vehicle, unless one of them holds folders
 * or there is nothing else. */
static bool take_splits_on_top(Tree *tree, Error *error) {
    const Shelf *named[USE_COUNT] = {0}, *twin = NULL, *other_tree = NULL;
    bool nested = false;
    each_shelf (tree) {
        const Use use = use_of(shelf->rest);
        twin = use && named[use] && !same_folder(named[use]->rest, shelf->rest) ? shelf : twin;
        named[use] = folder_length(shelf->rest) ? shelf : named[use];
        nested |= use && folder_length(below(shelf->rest));
        other_tree = !use && folder_length(below(shelf->rest)) ? shelf : other_tree;
    }
    if (!nested && (twin || named[USE_UNSTATED]))
        return true;
    if (twin || (other_tree && named[USE_TRAIN] && !named[USE_TEST] && !named[USE_VALIDATION]))
        return bad_input(error,
                         "the split of %s is unclear; name the splits train and test, or see data_select",
                         (twin ? twin : other_tree)->first->path);
    each_shelf (tree)
        if ((shelf->use = use_of(shelf->rest)) != USE_UNSTATED)
            shelf->rest = below(shelf->rest);
    return true;
}

/* Refuses doubtful classes: a and b in a/cat, a/dog and b/cat; cat_train beside cat_test; test among others.
 */
static bool check_classes(const Tree *tree, Use use, Error *error) {
    json_auto_t *inner_folders = json_object(), *classes = json_object();
    const Shelf *recurring = NULL, *saying[USE_COUNT] = {0}, *split = NULL;
    each_shelf (tree) {
        const char *name = shelf->first->class_name, *inner = below(shelf->rest);
        const size_t length = folder_length(inner);
        if (shelf->use != use || !name)
            continue;
        const char *owner = json_string_value(json_object_getn(inner_folders, inner, length));
        recurring = owner && strcmp(owner, name) != 0 ? shelf : recurring;
        if (length > 0)
            json_object_setn_new_nocheck(inner_folders, inner, length, json_string_nocheck(name));
        json_object_set_new_nocheck(classes, name, json_true());
        saying[is_plain_split(shelf->rest) ? use_of(shelf->rest) : name_use(name)] = shelf;
        split =
            is_plain_split(shelf->rest) && strcasecmp(name, "train") != 0 && strcasecmp(name, "valid") != 0
                ? shelf
                : split;
    }
    if (recurring && json_object_size(inner_folders) > 1)
        return bad_input(
            error,
            "two folders of %s could be its class; say data_label=first for the outer, or data_label=last",
            recurring->first->path);
    if (saying[USE_UNSTATED] && json_object_size(classes) == 2) /* test and control; not train and eval */
        split =
            name_has_any(saying[USE_UNSTATED]->first->class_name, OTHER_SPLITS) ? saying[USE_TRAIN] : NULL;
    if (!saying[USE_UNSTATED] && saying[USE_TRAIN] && (saying[USE_TEST] || saying[USE_VALIDATION]))
        split = saying[USE_TRAIN];
    return !split || bad_input(error,
                               "the class of %s is named like a split; use SPLIT/CLASS/PICTURE, or "
                               "data_label=first if it is a class",
                               split->first->path);
}

/* A split's only folder is no class if it is called images, or if the training split has no such class. */
static void name_classes(Tree *tree, Use use, bool lone, json_t *trained) {
    const bool trains = json_object_size(trained) == 0;
    each_shelf (tree) {
        if (shelf->use != use)
            continue;
        const char *folder = shelf->rest;
        while (strcmp(tree->reading->label, "last") == 0 && folder_length(below(folder)))
            folder = below(folder);
        const char *name = inventory_keep(tree->inventory, folder, folder_length(folder));
        const bool container =
            lone && (trains ? folder_is_filler(name, strlen(name)) || is_plain_split(folder)
                            : !json_object_get(trained, name));
        if (trains && use == USE_TRAIN)
            json_object_set_new_nocheck(trained, name, json_true());
        const bool named = name[0] && !container && !label_is_column(tree->reading);
        const bool weak = lone || fnmatch("*@(part|batch|chunk|shard|fold|images)?([-_ ])+([0-9])", name,
                                          FNM_EXTMATCH | FNM_CASEFOLD) == 0;
        for (Item *item = shelf->first; item <= shelf->last; item++)
            if (item->used)
                item->use = use, item->class_name = named ? name : NULL, item->class_is_weak = weak;
    }
}

/* A folder among the classes that has no picture, and several files that are not text, may be a class too. */
static bool check_strays(const Tree *tree, Error *error) {
    int alike = 0;
    each_item (tree->inventory) {
        const bool odd = !item_is_picture(item) && item->form != FORM_TEXT && item->form != FORM_HIDDEN &&
                         !item->member && !name_has_any(item->name, NOT_CLASSES);
        const size_t folder = (size_t)(name_last_part(item->name) - item->name);
        alike = odd && alike && strncmp(item[-1].name, item->name, folder) == 0 ? alike + 1 : odd;
        bool beside = false, inside = false;
        for (const Shelf *shelf = tree->shelves; alike == 2 && shelf < tree->shelves + tree->count; shelf++) {
            const size_t above = (size_t)(shelf->rest - shelf->first->name);
            const bool near = folder > above && strncmp(shelf->first->name, item->name, above) == 0;
            beside |= near && shelf->first->class_name && !shelf->first->class_is_weak;
            inside |= near && same_folder(shelf->rest, item->name + above);
        }
        if (beside && !inside && name_has_phrase(item->name, tree->reading->select))
            return bad_input(error,
                             "%s is among the classes, and is no PNG or JPEG picture; convert its folder, or "
                             "leave that out with data_label=first",
                             item->path);
    }
    return true;
}

bool layout_of_folders(const Reading *reading, Inventory *inventory, Error *error) {
    auto_free Shelf *shelves = allocate(inventory->count, sizeof(Shelf));
    Tree tree = {reading, inventory, shelves};
    Shelf *open = NULL;
    each_item (inventory) {
        const size_t length = (size_t)(name_last_part(item->name) - item->name);
        if (item->used && (!open || name_last_part(open->rest) != open->rest + length ||
                           strncmp(open->rest, item->name, length) != 0))
            *(open = &tree.shelves[tree.count++]) = (Shelf){.first = item, .rest = item->name};
        if (item->used)
            open->last = item;
    }
    skip_wrappers(&tree, USE_UNSTATED);
    const Shelf *inside = find_split_in_class(&tree);
    bool found = inside ? take_splits_in_classes(&tree, inside, error) : take_splits_on_top(&tree, error);
    json_auto_t *trained = json_object();
    for (Use use = 0; found && use < USE_COUNT; use++)
        name_classes(&tree, use, !inside && skip_wrappers(&tree, use), trained);
    for (Use use = json_object_size(trained) ? USE_TRAIN : USE_UNSTATED; found && use < USE_COUNT; use++)
        found = inside || reading->label[0] || check_classes(&tree, use, error);
    return found && (reading->label[0] || check_strays(&tree, error));
}
