/* Which file holds the images, and which the labels, of each split. */
#include "data/layouts/layouts.h"

static bool is_array(const Item *item) {
    return item->form == FORM_IDX || item->form == FORM_NPY;
}

/* A fault here is reported later, if the file turns out to be needed. */
static bool is_one_column(const Item *item) {
    SOURCE(source);
    ArrayHeader header;
    Error ignored;
    const bool readable = is_array(item) && source_open(&source, item->file, item->member, &ignored) &&
                          array_read_header(&source, &header, &ignored);
    return readable && (header.rank == 1 || (header.rank == 2 && header.sizes[1] == 1));
}

/* A file that is named like data counts whatever it holds, so that a failed download is reported. */
static bool is_data(const Item *item) {
    const char *name = name_last_part(item->name);
    if (item->form == FORM_TEXT && name_has_extension(name, "tsv") && name_says_labels(item->name))
        return false; /* QMNIST's second copy */
    if (is_array(item) || item->form == FORM_REFUSED)
        return true;
    const bool text_of_split = name_has_extension(name, "txt") && name_use(name) != USE_UNSTATED;
    return name_has_extension(name, "csv tsv npy npz bin idx") ||
           name_has_any(name, "ubyte idx1 idx2 idx3") || text_of_split;
}

static bool is_wanted(const Reading *reading, const Item *item) {
    return name_has_phrase(item->name, reading->select) &&
           !name_has_any(name_last_part(item->name), "names classmap mapping meta submission");
}

static bool is_table_of_images(const Item *item) {
    return item->form == FORM_TEXT && table_holds_images(item->file);
}

static bool is_labels(const Item *item) {
    const bool has_its_own = item->form == FORM_TEXT || item->form == FORM_CIFAR;
    return !has_its_own && (name_says_labels(item->name) || is_one_column(item));
}

/* Tables under other endings serve a split that has no other file of images. */
int layout_of_files(const Reading *reading, Inventory *inventory) {
    int count = 0;
    bool has_images[USE_COUNT] = {0};
    for (int plainly = 1; plainly >= 0; plainly--)
        each_item (inventory) {
            if (item->used || item_is_picture(item) || item->form == FORM_HIDDEN)
                continue;
            item->use = name_use(item->name);
            if (item->use == USE_UNSTATED && name_has_phrase(item->name, "data batch"))
                item->use = USE_TRAIN;
            if (inventory->alone && !item->member)
                item->used = true;
            else if (is_wanted(reading, item))
                item->used = plainly ? is_data(item) : !has_images[item->use] && is_table_of_images(item);
            item->holds_labels = item->used && is_labels(item);
            item->used &= !(item->holds_labels && reading->unlabelled);
            has_images[item->use] |= plainly && item->used && !item->holds_labels;
            count += item->used;
        }
    return count;
}

static bool digest_item(const Item *item, Digest *digest, Error *error) {
    SOURCE(source);
    return placed(source_open(&source, item->file, item->member, error) &&
                      source_digest(&source, LARGEST_FILE, NULL, digest, error),
                  error, "%s", item->path);
}

/* Not "data_batch_1 (1).bin", which a second unpacking leaves. */
static bool is_batch(const Item *item) {
    const char *name = name_last_part(item->name), *batch = strcasestr(name, "batch");
    return item->form == FORM_CIFAR && name_has_any(name, "batch") &&
           !strchr(batch + strlen("batch") + 1, ' ');
}

/* Two files for one place are fine if they are CIFAR's batches, or the same file packed and unpacked. */
static bool settle_rivals(const Item *first, Item *second, Error *error) {
    static const char *const splits[USE_COUNT] = {"", "training ", "validation ", "test "};
    const char *one = name_last_part(first->name), *other = name_last_part(second->name);
    if (name_has_phrase(other, one) || name_has_phrase(one, other)) {
        Digest digests[2];
        if (!digest_item(first, &digests[0], error) || !digest_item(second, &digests[1], error))
            return false;
        second->used = strcmp(digests[0].hex, digests[1].hex) != 0;
    } else if (is_batch(first) && is_batch(second)) {
        return true;
    }
    return !second->used ||
           bad_input(
               error, "%s and %s could both be the %s%s; say data_select=WORD, a word in the path you mean",
               first->path, second->path, splits[first->use], first->holds_labels ? "labels" : "images");
}

bool layout_check_files(Inventory *inventory, Use use, Error *error) {
    int count = 0;
    each_item (inventory) {
        if (!item->used || item->use != use)
            continue;
        if (++count > MOST_DATA_FILES)
            return bad_input(error, "%s is past the limit of %d data files", item->path, MOST_DATA_FILES);
        if (!is_array(item) && item->form != FORM_TEXT && item->form != FORM_CIFAR) {
            form_of(item->file, item->member, error);
            return placed(false, error, "%s", item->path);
        }
        for (const Item *first = inventory->items; first < item && item->used; first++)
            if (first->used && first->use == use && first->holds_labels == item->holds_labels &&
                !settle_rivals(first, item, error))
                return false;
    }
    return true;
}
