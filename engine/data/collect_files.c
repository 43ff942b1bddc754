/* Decides which file holds the images, and which the labels, of each split; then reads them. */
#include "data/collection.h"

#include "base/files.h"
#include "base/memory.h"
#include "data/array.h"
#include "data/cifar.h"
#include "data/convert.h"
#include "data/form.h"
#include "data/limits.h"
#include "data/table.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Path path;
    char member[256]; /* in an .npz file; or empty */
    Path name;        /* for messages: the path, and the member after it */
    Form form;
    Use use;
    bool holds_labels;
    bool is_spare; /* a copy of an earlier one */
} Entry;

typedef struct {
    Entry *entries;
    int count;
} Catalogue;

static const char *member_of(const Entry *entry) {
    return entry->member[0] ? entry->member : NULL;
}

static bool read_header(Source *source, Form form, ArrayHeader *header, Error *error) {
    return form == FORM_IDX ? idx_read_header(source, header, error) : npy_read_header(source, header, error);
}

static bool is_array(Form form) {
    return form == FORM_IDX || form == FORM_NPY;
}

/* A fault here is reported later, if the file turns out to be needed. */
static bool is_one_column(const Entry *entry) {
    Source source;
    ArrayHeader header;
    Error ignored;
    if (!is_array(entry->form) || !source_open(&source, entry->path.text, member_of(entry), &ignored))
        return false;
    const bool read = read_header(&source, entry->form, &header, &ignored);
    source_close(&source);
    return read && (header.rank == 1 || (header.rank == 2 && header.sizes[1] == 1));
}

static bool add_entry(Catalogue *catalogue, const char *folder, const char *name, const char *member,
                      Form form, Error *error) {
    if (catalogue->count == MOST_DATA_FILES)
        return bad_input(error, "%s holds more than the limit of %d data files", folder, MOST_DATA_FILES);
    catalogue->entries = reallocate(catalogue->entries, catalogue->count + 1, sizeof(Entry));
    Entry *entry = &catalogue->entries[catalogue->count++];
    *entry = (Entry){.path = path_join(folder, name), .form = form};
    if (strcmp(folder, ".") == 0)
        snprintf(entry->path.text, sizeof entry->path.text, "%s", name);
    snprintf(entry->member, sizeof entry->member, "%s", member ? member : "");
    entry->name = member ? path_join(entry->path.text, member) : entry->path;
    const Path inner = path_join(name, entry->member);
    entry->use = name_use(inner.text);
    if (entry->use == USE_UNSTATED && name_has_phrase(name, "data batch"))
        entry->use = USE_TRAIN;
    entry->holds_labels =
        form != FORM_CSV && form != FORM_CIFAR && (name_says_labels(inner.text) || is_one_column(entry));
    return true;
}

static bool is_selected(const Reading *reading, const char *name) {
    return name_has_phrase(name, reading->select);
}

static bool is_side_note(const char *name) {
    return name_has_any(name_last_part(name), "names classmap mapping meta submission");
}

static bool add_archive(const Reading *reading, Catalogue *catalogue, const char *folder, const char *name,
                        Error *error) {
    const Path path = path_join(folder, name);
    json_auto_t *members = source_members(path.text, error);
    bool has_arrays = false;
    for (size_t i = 0; i < json_array_size(members); i++) {
        const char *member = json_string_value(json_array_get(members, i));
        const Path inner = path_join(name, member);
        if (!name_has_extension(member, "npy"))
            continue;
        has_arrays = true;
        if (is_selected(reading, inner.text) && !is_side_note(member) &&
            !add_entry(catalogue, folder, name, member, FORM_NPY, error))
            return false;
    }
    if (members && !has_arrays)
        bad_input(error, "a zip file with no NumPy arrays; unpack an archive, or save a spreadsheet as CSV");
    if (!has_arrays)
        error_place(error, "%s", path.text);
    return has_arrays;
}

/* A file that is named like data is entered whatever it holds, so that a failed download is reported. */
static bool add_file(const Reading *reading, Catalogue *catalogue, const char *folder, const char *name,
                     bool alone, Error *error) {
    const Path path = path_join(folder, name);
    const Form form = form_of(path.text, NULL, error);
    const bool named_as_data =
        name_has_extension(name, "csv tsv npy npz bin idx") ||
        name_has_any(name_last_part(name), "ubyte idx1 idx2 idx3") ||
        (name_has_extension(name, "txt") && name_use(name_last_part(name)) != USE_UNSTATED);
    if (form == FORM_ZIP && (alone || named_as_data))
        return add_archive(reading, catalogue, folder, name, error);
    const bool table_of_labels =
        form == FORM_CSV && name_has_extension(name, "tsv") && name_says_labels(name);
    const bool wanted = (named_as_data || is_array(form) || form == FORM_REFUSED) &&
                        is_selected(reading, name) && !is_side_note(name) && !table_of_labels;
    return !(alone || wanted) || add_entry(catalogue, folder, name, NULL, form, error);
}

static bool check_form(const Entry *entry, Error *error) {
    if (is_array(entry->form) || entry->form == FORM_CSV || entry->form == FORM_CIFAR)
        return true;
    form_of(entry->path.text, member_of(entry), error);
    error_place(error, "%s", entry->name.text);
    return false;
}

static bool digest_entry(const Entry *entry, Digest *digest, Error *error) {
    if (source_digest(entry->path.text, member_of(entry), LARGEST_FILE, NULL, digest, error))
        return true;
    error_place(error, "%s", entry->name.text);
    return false;
}

/* Two files for one place are fine if they are CIFAR's batches, or the same file packed and unpacked. */
static bool settle_rivals(const Entry *first, Entry *second, Error *error) {
    static const char *const splits[USE_COUNT] = {"", "training ", "validation ", "test "};
    if (!check_form(first, error) || !check_form(second, error))
        return false;
    const char *one = name_last_part(first->name.text), *other = name_last_part(second->name.text);
    if (names_are_alike(one, other)) {
        Digest digests[2];
        if (!digest_entry(first, &digests[0], error) || !digest_entry(second, &digests[1], error))
            return false;
        second->is_spare = strcmp(digests[0].hex, digests[1].hex) == 0;
    } else if (first->form == FORM_CIFAR && name_has_any(one, "batch") && name_has_any(other, "batch")) {
        return true;
    }
    return second->is_spare ||
           bad_input(
               error,
               "%s and %s could both be the %s%s; choose with data_select=WORD, a word in the names of the "
               "files that you mean",
               first->name.text, second->name.text, splits[first->use],
               first->holds_labels ? "labels" : "images");
}

static bool read_entry(Reading *reading, const Entry *entry, Part *part, Error *error) {
    Source source;
    ArrayHeader header;
    if (!check_form(entry, error))
        return false;
    bool read = source_open(&source, entry->path.text, member_of(entry), error);
    if (read) {
        if (entry->form == FORM_CSV)
            read = table_read(reading, &source, part, error);
        else if (entry->form == FORM_CIFAR)
            read = cifar_read(reading, &source, entry->name.text, part, error);
        else
            read = read_header(&source, entry->form, &header, error) &&
                   (entry->holds_labels ? array_read_labels : array_read_images)(reading, &source, &header,
                                                                                 part, error);
        source_close(&source);
    }
    if (!read)
        error_place(error, "%s", entry->name.text);
    return read;
}

static bool add_images(Reading *reading, const Entry *entry, Part *part, Error *error) {
    const bool emnist = entry->form != FORM_NPY && name_has_any(name_last_part(entry->name.text), "emnist");
    Part more = {0};
    bool added = read_entry(reading, entry, &more, error);
    if (added &&
        !(added = convert_as_asked(reading, &more, emnist, error) && part_append(part, &more, error)))
        error_place(error, "%s", entry->name.text);
    part_free(&more);
    return added;
}

static bool add_labels(Reading *reading, const Entry *entry, Part *part, Error *error) {
    if (!check_form(entry, error))
        return false;
    if (!part->images.pixels)
        return bad_input(error, "%s holds labels, and no file of images goes with it", entry->name.text);
    if (part->images.labels)
        return bad_input(error,
                         "%s holds labels for images that have their own; choose with data_select=WORD",
                         entry->name.text);
    return read_entry(reading, entry, part, error);
}

static bool find_rivals(Catalogue *catalogue, Use use, Error *error) {
    for (Entry *second = catalogue->entries; second < catalogue->entries + catalogue->count; second++)
        for (const Entry *first = catalogue->entries; first < second && second->use == use; first++)
            if (first->use == use && first->holds_labels == second->holds_labels && !first->is_spare &&
                !second->is_spare && !settle_rivals(first, second, error))
                return false;
    return true;
}

static bool read_use(Reading *reading, Catalogue *catalogue, Use use, Collection *collection, Error *error) {
    if (!find_rivals(catalogue, use, error))
        return false;
    collection->files[use] = json_array();
    const Entry *last = NULL;
    for (int labels = 0; labels <= 1; labels++)
        for (const Entry *entry = catalogue->entries; entry < catalogue->entries + catalogue->count;
             entry++) {
            if (entry->use != use || entry->holds_labels != labels || entry->is_spare)
                continue;
            if (!(labels ? add_labels : add_images)(reading, entry, &collection->parts[use], error))
                return false;
            json_array_append_new(collection->files[use], json_string_nocheck(entry->name.text));
            last = entry;
        }
    /* Competitions withhold test labels, but not in IDX: there a file was lost on the way. */
    if (last && last->form == FORM_IDX && !collection->parts[use].images.labels &&
        collection->parts[USE_TRAIN].images.labels)
        return bad_input(error, "%s: its file of labels is missing", last->name.text);
    return true;
}

static bool read_catalogue(Reading *reading, Catalogue *catalogue, Collection *collection, Error *error) {
    const Entry *example[USE_COUNT] = {0};
    for (int i = catalogue->count - 1; i >= 0; i--)
        example[catalogue->entries[i].use] = &catalogue->entries[i];
    for (Use use = 0; use < USE_COUNT; use++) {
        if (example[use] && use_is_left_out(use, example[USE_TRAIN], example[USE_TEST]))
            notice_add(reading->notice, "%.200s is not used.", example[use]->name.text);
        else if (example[use] && !read_use(reading, catalogue, use, collection, error))
            return false;
    }
    return true;
}

bool collect_files(Reading *reading, const char *folder, const json_t *names, bool alone,
                   Collection *collection, Error *error) {
    Catalogue catalogue = {0};
    bool read = true;
    for (size_t i = 0; read && i < json_array_size(names); i++)
        read =
            add_file(reading, &catalogue, folder, json_string_value(json_array_get(names, i)), alone, error);
    read = read && read_catalogue(reading, &catalogue, collection, error);
    free(catalogue.entries);
    return read;
}
