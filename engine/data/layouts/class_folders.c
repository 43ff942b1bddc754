/* [SPLIT/]CLASS/ and CLASS/SPLIT/, inside any folders that wrap them. */
#include "data/layouts/layouts.h"

#include <fnmatch.h>
#include <limits.h>

#define OTHER_SPLITS "dev eval evaluation holdout pred predict unlabeled unlabelled"
#define NOT_CLASSES "annotation annotations label labels masks meta docs model models checkpoints pycache xml"

/* Neighbouring pictures of one folder. */
typedef struct {
    Item *first, *last;
    const char *rest; /* the end of the first one's name, from the folders that are still unexplained */
    Use use;
} Group;

typedef struct {
    const Reading *reading;
    Inventory *inventory;
    Group *groups;
    int count;
    const char *level; /* first, last or both; empty unless the user or the set says which */
} Tree;

#define each_group(tree) for (Group *group = (tree)->groups; group < (tree)->groups + (tree)->count; group++)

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
        each_group(tree) {
            if (group->use != use)
                continue;
            if (!folder_length(group->rest) || (wrapper && !same_folder(wrapper, group->rest)))
                return false;
            wrapper = group->rest;
            deeper |= folder_length(below(group->rest)) > 0;
        }
        if (!deeper)
            return true;
        each_group(tree) group->rest = group->use == use ? below(group->rest) : group->rest;
    }
}

/* A group that shows the layout to be CLASS/SPLIT, or NULL. Beside train/bus, train/train is not. */
static const Group *find_split_in_class(const Tree *tree) {
    const Group *example = NULL;
    each_group(tree) {
        const char *inner = below(group->rest);
        if (is_plain_split(group->rest) && !use_of(inner))
            return NULL;
        const bool twofold = group > tree->groups && same_folder(group[-1].rest, group->rest) &&
                             use_of(below(group[-1].rest)) && use_of(below(group[-1].rest)) != use_of(inner);
        example = use_of(inner) && (!use_of(group->rest) || twofold) ? group : example;
    }
    return example;
}

static bool take_splits_in_classes(Tree *tree, const Group *example, Error *error) {
    each_group(tree) {
        const char *inner = below(below(group->rest));
        group->use = use_of(below(group->rest));
        const bool nested = folder_length(inner) && !folder_is_filler(inner, folder_length(inner));
        if (folder_length(group->rest) && (!group->use || nested))
            return bad_input(error, "%s is not CLASS/SPLIT/PICTURE, which %s suggests; see data_select",
                             group->first->path, example->first->path);
    }
    return true;
}

/* Folders that are named like splits are classes, as a train is a vehicle, unless one of them holds folders
 * or there is nothing else. */
static bool take_splits_on_top(Tree *tree, Error *error) {
    const Group *named[USE_COUNT] = {0}, *twin = NULL, *other_tree = NULL;
    bool nested = false;
    each_group(tree) {
        const Use use = use_of(group->rest);
        twin = use && named[use] && !same_folder(named[use]->rest, group->rest) ? group : twin;
        named[use] = folder_length(group->rest) ? group : named[use];
        nested |= use && folder_length(below(group->rest));
        other_tree = !use && folder_length(below(group->rest)) ? group : other_tree;
    }
    if (!nested && (twin || named[USE_UNSTATED]))
        return true;
    const bool only_training = named[USE_TRAIN] && !named[USE_TEST] && !named[USE_VALIDATION];
    if (twin || (other_tree && only_training))
        return bad_input(error,
                         "the split of %s is unclear; name the splits train and test, or see data_select",
                         (twin ? twin : other_tree)->first->path);
    each_group(tree) if ((group->use = use_of(group->rest)) != USE_UNSTATED) group->rest = below(group->rest);
    return true;
}

static const char *last_folder(const char *path) {
    while (folder_length(below(path)))
        path = below(path);
    return path;
}

/* A group whose inner folder another class has too, as in a/cat, a/dog and b/cat; or NULL. */
static const Group *find_shared_folder(const Tree *tree, Use use, bool innermost) {
    json_auto_t *owners = json_object();
    const Group *sharing = NULL;
    each_group(tree) {
        const char *name = group->first->class_name;
        const char *inner = innermost ? last_folder(below(group->rest)) : below(group->rest);
        if (group->use != use || !name || !folder_length(inner))
            continue;
        const char *owner = json_string_value(json_object_getn(owners, inner, folder_length(inner)));
        sharing = owner && strcmp(owner, name) != 0 ? group : sharing;
        json_object_setn_new_nocheck(owners, inner, folder_length(inner), json_string_nocheck(name));
    }
    return json_object_size(owners) > 1 ? sharing : NULL;
}

/* A group that lies in one class's folder, under the name of another class; or NULL. */
static const Group *find_class_in_class(const Tree *tree, Use use, const json_t *classes) {
    each_group(tree) {
        const char *name = group->first->class_name;
        for (const char *inner = below(group->rest); group->use == use && folder_length(inner);
             inner = below(inner))
            if (name && !same_folder(inner, group->rest) &&
                json_object_getn(classes, inner, folder_length(inner)))
                return group;
    }
    return NULL;
}

/* A class such as cat_train beside cat_test, or test among others; or NULL. */
static const Group *find_split_as_class(const Tree *tree, Use use, size_t classes) {
    const Group *saying[USE_COUNT] = {0}, *split = NULL;
    each_group(tree) {
        const char *name = group->first->class_name;
        if (group->use != use || !name)
            continue;
        const bool plain = is_plain_split(group->rest);
        const bool everyday_word = strcasecmp(name, "train") == 0 || strcasecmp(name, "valid") == 0;
        saying[plain ? use_of(group->rest) : name_use(name)] = group;
        split = plain && !everyday_word ? group : split;
    }
    const Group *other = saying[USE_UNSTATED];
    if (other && classes == 2) /* test and control; not train and eval */
        return name_has_any(other->first->class_name, OTHER_SPLITS) ? saying[USE_TRAIN] : NULL;
    const bool has_test = saying[USE_TEST] || saying[USE_VALIDATION];
    return !other && saying[USE_TRAIN] && has_test ? saying[USE_TRAIN] : split;
}

static bool check_classes(const Tree *tree, Use use, Error *error) {
    json_auto_t *classes = json_object();
    each_group(tree) if (group->use == use && group->first->class_name)
        json_object_set_new_nocheck(classes, group->first->class_name, json_true());
    const Group *doubt;
    if ((doubt = find_shared_folder(tree, use, false)) || (doubt = find_shared_folder(tree, use, true)))
        return bad_input(error,
                         "two folders of %s could be its class; say data_label=first for the outer, "
                         "data_label=last for the inner, or data_label=both for each pair",
                         doubt->first->path);
    if ((doubt = find_class_in_class(tree, use, classes)))
        return bad_input(error,
                         "%s is in the folders of two classes, as if an archive was unpacked twice; remove "
                         "the copy, or say data_label=first if the outer folder is a class",
                         doubt->first->path);
    if ((doubt = find_split_as_class(tree, use, json_object_size(classes))))
        return bad_input(error,
                         "the class of %s is named like a split; use SPLIT/CLASS/PICTURE, or "
                         "data_label=first if it is a class",
                         doubt->first->path);
    return true;
}

/* Of the names and bytes of a group's first `most` pictures. A fault is reported when the picture is read. */
static Digest digest_pictures(const Group *group, int most) {
    struct sha256_ctx context;
    sha256_init(&context);
    for (const Item *item = group->first; item <= group->last && most > 0; most -= item++->used) {
        SOURCE(source);
        Digest content = {{0}};
        Error ignored;
        if (!item->used)
            continue;
        const char *name = name_last_part(item->name);
        if (source_open(&source, item->file, NULL, &ignored))
            source_digest(&source, LARGEST_FILE, NULL, &content, &ignored);
        sha256_update(&context, strlen(name) + 1, (const uint8_t *)name);
        sha256_update(&context, sizeof content, (const uint8_t *)&content);
    }
    return digest_finish(&context);
}

/* A copy of a folder would become a class, or put the same images on both sides of a held-out split. */
static bool check_copies(const Tree *tree, Use use, Error *error) {
    json_auto_t *by_first_picture = json_object();
    each_group(tree) {
        if (group->use != use || group->first == group->last)
            continue;
        const Digest first = digest_pictures(group, 1);
        const json_t *index = json_object_get(by_first_picture, first.hex);
        const Group *twin = index ? &tree->groups[json_integer_value(index)] : NULL;
        if (twin && strcmp(digest_pictures(twin, INT_MAX).hex, digest_pictures(group, INT_MAX).hex) == 0)
            return bad_input(error,
                             "the folders of %s and %s hold the same pictures, as if an archive was unpacked "
                             "twice; remove one",
                             twin->first->path, group->first->path);
        json_object_set_new(by_first_picture, first.hex, json_integer(group - tree->groups));
    }
    return true;
}

/* Omniglot has ALPHABET/character01, and numbers the characters of each alphabet anew. */
static bool is_omniglot(const Tree *tree) {
    each_group(tree) if (!folder_length(below(group->rest)) ||
                         fnmatch("character[0-9][0-9]/*", last_folder(group->rest), 0) != 0) return false;
    return true;
}

/* The folder that data_label makes the class; or, for both, all of them as one name. */
static const char *class_of(const Tree *tree, const Group *group) {
    const char *first = strcmp(tree->level, "last") == 0 ? last_folder(group->rest) : group->rest;
    const char *last = strcmp(tree->level, "both") == 0 ? last_folder(first) : first;
    return inventory_keep(tree->inventory, first, (size_t)(last - first) + folder_length(last));
}

/* A split's only folder is no class if it is called images, or if the training split has no such class. */
static void name_classes(Tree *tree, Use use, bool lone, json_t *trained) {
    const bool trains = json_object_size(trained) == 0;
    const bool folders_name = !label_is_column(tree->reading) && !tree->reading->unlabelled;
    each_group(tree) {
        if (group->use != use)
            continue;
        const char *name = class_of(tree, group);
        const bool no_class = trains ? folder_is_filler(name, strlen(name)) || is_plain_split(group->rest)
                                     : !json_object_get(trained, name);
        if (trains && use == USE_TRAIN)
            json_object_set_new_nocheck(trained, name, json_true());
        const bool named = folders_name && name[0] && !(lone && no_class);
        const bool weak = lone || fnmatch("*@(part|batch|chunk|shard|fold|images)?([-_ ])+([0-9])", name,
                                          FNM_EXTMATCH | FNM_CASEFOLD) == 0;
        for (Item *item = group->first; item <= group->last; item++)
            if (item->used)
                item->use = use, item->class_name = named ? name : NULL, item->class_is_weak = weak;
    }
}

/* A folder among the classes that has no picture, and several files that are not text, may be a class too. */
static bool check_strays(const Tree *tree, Error *error) {
    int alike = 0;
    each_item (tree->inventory) {
        const bool text = item->form == FORM_TEXT || item->form == FORM_JSON;
        const bool explained = item_is_picture(item) || item->form == FORM_HIDDEN || item->member;
        const bool odd = !text && !explained && !name_has_any(item->name, NOT_CLASSES);
        const size_t folder = (size_t)(name_last_part(item->name) - item->name);
        alike = odd && alike && strncmp(item[-1].name, item->name, folder) == 0 ? alike + 1 : odd;
        bool beside = false, inside = false;
        for (const Group *group = tree->groups; alike == 2 && group < tree->groups + tree->count; group++) {
            const size_t above = (size_t)(group->rest - group->first->name);
            const bool near = folder > above && strncmp(group->first->name, item->name, above) == 0;
            beside |= near && group->first->class_name && !group->first->class_is_weak;
            inside |= near && same_folder(group->rest, item->name + above);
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
    auto_free Group *groups = allocate(inventory->count, sizeof(Group));
    Tree tree = {reading, inventory, groups};
    Group *open = NULL;
    each_item (inventory) {
        const size_t length = (size_t)(name_last_part(item->name) - item->name);
        if (item->used && (!open || name_last_part(open->rest) != open->rest + length ||
                           strncmp(open->rest, item->name, length) != 0))
            *(open = &tree.groups[tree.count++]) = (Group){.first = item, .rest = item->name};
        if (item->used)
            open->last = item;
    }
    skip_wrappers(&tree, USE_UNSTATED);
    const Group *inside = find_split_in_class(&tree);
    bool found = inside ? take_splits_in_classes(&tree, inside, error) : take_splits_on_top(&tree, error);
    tree.level = !reading->label[0] && is_omniglot(&tree) ? "both" : reading->label;
    json_auto_t *trained = json_object();
    for (Use use = 0; found && use < USE_COUNT; use++)
        name_classes(&tree, use, !inside && skip_wrappers(&tree, use), trained);
    if (reading->label[0]) /* the user has said what the classes are */
        return found;
    const bool classes_are_sure = inside || tree.level[0];
    for (Use use = json_object_size(trained) ? USE_TRAIN : USE_UNSTATED; found && use < USE_COUNT; use++)
        found = check_copies(&tree, use, error) && (classes_are_sure || check_classes(&tree, use, error));
    return found && check_strays(&tree, error);
}
