#include "base/safetensors.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/half.h"
#include "base/machine.h"
#include "base/memory.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "values are stored as they lie in memory");

enum { LENGTH_BYTES = 8 };
static const char METADATA_KEY[] = "__metadata__", CHECKSUM_KEY[] = "dbpc_sha256";

static void append(ArrayFile *file, const NamedArray *array) {
    if ((file->count & (file->count - 1)) == 0) /* the room doubles at each power of two */
        file->arrays = reallocate(file->arrays, file->count ? 2 * (size_t)file->count : 1, sizeof *array);
    if (!file->positions)
        file->positions = json_object();
    json_object_set_new_nocheck(file->positions, array->name, json_integer(file->count));
    file->arrays[file->count++] = *array;
}

float *array_file_add(ArrayFile *file, const char *name, int rank, const size_t *sizes) {
    NamedArray array = {.rank = rank, .count = 1};
    assert(rank <= ARRAY_MAX_RANK && strlen(name) < sizeof array.name && !array_file_find(file, name));
    snprintf(array.name, sizeof array.name, "%s", name);
    for (int axis = 0; axis < rank; axis++)
        array.count *= array.sizes[axis] = sizes[axis];
    array.values = allocate(array.count, sizeof(float));
    append(file, &array);
    return array.values;
}

const NamedArray *array_file_find(const ArrayFile *file, const char *name) {
    const json_t *position = json_object_get(file->positions, name);
    return position ? &file->arrays[json_integer_value(position)] : NULL;
}

void array_file_move(ArrayFile *from, const char *prefix, ArrayFile *to) {
    const size_t length = strlen(prefix);
    ArrayFile rest = {.metadata = json_incref(from->metadata)};
    for (int i = 0; i < from->count; i++) {
        NamedArray *array = &from->arrays[i];
        const bool moves = strncmp(array->name, prefix, length) == 0;
        if (moves)
            memmove(array->name, array->name + length, sizeof array->name - length);
        append(moves ? to : &rest, array);
        array->values = NULL;
    }
    array_file_free(from);
    *from = rest;
}

void array_file_free(ArrayFile *file) {
    for (int i = 0; i < file->count; i++)
        free(file->arrays[i].values);
    free(file->arrays);
    json_decref(file->positions);
    json_decref(file->metadata);
    *file = (ArrayFile){0};
}

static json_t *shape_of(const NamedArray *array) {
    json_t *shape = json_array();
    for (int axis = 0; axis < array->rank; axis++)
        json_array_append_new(shape, json_integer((json_int_t)array->sizes[axis]));
    return shape;
}

static Digest checksum_of(const ArrayFile *file) {
    json_auto_t *summary = json_pack("{s:o}", METADATA_KEY, json_object());
    json_object_update(json_object_get(summary, METADATA_KEY), file->metadata);
    for (int i = 0; i < file->count; i++) {
        const NamedArray *array = &file->arrays[i];
        const Digest values = digest_of(array->values, array->count * sizeof(float));
        json_object_set_new(summary, array->name, json_pack("[os]", shape_of(array), values.hex));
    }
    char *text = json_dumps(summary, JSON_COMPACT | JSON_SORT_KEYS);
    const Digest checksum = digest_of(text, strlen(text));
    free(text);
    return checksum;
}

static char *header_of(const ArrayFile *file) {
    json_t *metadata = json_pack("{s:s}", CHECKSUM_KEY, checksum_of(file).hex);
    json_object_update_missing(metadata, file->metadata);
    json_auto_t *header = json_pack("{s:o}", METADATA_KEY, metadata);
    json_int_t begin = 0;
    for (int i = 0; i < file->count; i++) {
        const NamedArray *array = &file->arrays[i];
        const json_int_t end = begin + (json_int_t)(array->count * sizeof(float));
        json_object_set_new(header, array->name,
                            json_pack("{s:s, s:o, s:[II]}", "dtype", "F32", "shape", shape_of(array),
                                      "data_offsets", begin, end));
        begin = end;
    }
    return json_dumps(header, JSON_COMPACT | JSON_SORT_KEYS);
}

bool array_file_write(const ArrayFile *file, const char *path, Error *error) {
    AtomicFile out;
    if (!atomic_open(&out, path, error))
        return false;
    char *header = header_of(file);
    const uint64_t padded_length = (strlen(header) + 7) / 8 * 8;
    fwrite(&padded_length, LENGTH_BYTES, 1, out.stream);
    fprintf(out.stream, "%-*s", (int)padded_length, header);
    free(header);
    for (int i = 0; i < file->count; i++)
        fwrite(file->arrays[i].values, sizeof(float), file->arrays[i].count, out.stream);
    return atomic_commit(&out, error);
}

static float from_f64(const uint8_t *bytes) {
    double value;
    memcpy(&value, bytes, sizeof value);
    return (float)value;
}

static float from_f32(const uint8_t *bytes) {
    float value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static float from_bf16(const uint8_t *bytes) {
    return from_f32((const uint8_t[]){0, 0, bytes[0], bytes[1]});
}

static float from_f16(const uint8_t *bytes) {
    return half_to_float((uint16_t)(bytes[1] << 8 | bytes[0]));
}

typedef struct {
    const char *name;
    size_t width;
    float (*decode)(const uint8_t *bytes);
} FloatType;

static const FloatType float_types[] = {
    {"F32", 4, from_f32}, {"F64", 8, from_f64}, {"F16", 2, from_f16}, {"BF16", 2, from_bf16}};

/* One array as the header describes it. */
typedef struct {
    const char *name;
    const FloatType *type;
    int rank;
    size_t sizes[ARRAY_MAX_RANK];
    json_int_t begin, end;
} Entry;

static bool parse_entry(const char *name, json_t *description, Entry *entry, Error *error) {
    const char *type;
    json_t *shape;
    *entry = (Entry){.name = name};
    if (strlen(name) >= sizeof(NamedArray){0}.name)
        return bad_input(error, "the array name '%.63s...' is too long", name);
    if (json_unpack(description, "{s:s, s:o, s:[II!]}", "dtype", &type, "shape", &shape, "data_offsets",
                    &entry->begin, &entry->end) != 0 ||
        !json_is_array(shape) || json_array_size(shape) > ARRAY_MAX_RANK || entry->begin < 0 ||
        entry->end < entry->begin)
        return bad_input(error, "damaged: %s lacks a valid dtype, shape or data_offsets", name);
    for (size_t i = 0; i < COUNT_OF(float_types); i++)
        if (strcmp(type, float_types[i].name) == 0)
            entry->type = &float_types[i];
    if (!entry->type)
        return bad_input(error, "%s has the type %.20s; save it as F32, F64, F16 or BF16", name, type);
    entry->rank = (int)json_array_size(shape);
    size_t bytes = entry->type->width;
    for (int axis = 0; axis < entry->rank; axis++) {
        const json_t *size = json_array_get(shape, axis);
        entry->sizes[axis] = (size_t)json_integer_value(size);
        if (!json_is_integer(size) || json_integer_value(size) < 0 ||
            __builtin_mul_overflow(bytes, entry->sizes[axis], &bytes))
            return bad_input(error, "damaged: %s has an impossible shape", name);
    }
    return bytes == (size_t)(entry->end - entry->begin) ||
           bad_input(error, "damaged: the shape of %s needs %zu bytes, and it is given %lld", name, bytes,
                     entry->end - entry->begin);
}

static int by_position(const void *left, const void *right) {
    const Entry *a = left, *b = right;
    return a->begin != b->begin ? (a->begin > b->begin) - (a->begin < b->begin)
                                : (a->end > b->end) - (a->end < b->end);
}

/* Sorts the entries into the order of their data, which they must cover exactly. */
static bool parse_entries(json_t *header, size_t data_size, Entry *entries, Error *error) {
    size_t count = 0;
    const char *name;
    json_t *description;
    json_object_foreach(header, name, description) {
        if (!parse_entry(name, description, &entries[count++], error))
            return false;
    }
    qsort(entries, count, sizeof *entries, by_position);
    json_int_t covered = 0;
    for (size_t i = 0; i < count; covered = entries[i++].end)
        if (entries[i].begin != covered)
            return bad_input(error, "damaged: %s overlaps another array or follows a gap", entries[i].name);
    return (size_t)covered == data_size ||
           bad_input(error, "%s: its arrays need %lld bytes, and it has %zu",
                     (size_t)covered > data_size ? "cut short" : "damaged", covered, data_size);
}

/* A piece at a time, so that the file is never in memory beside its arrays. */
static bool read_values(FILE *stream, const Entry *entry, float *values, Error *error) {
    uint8_t piece[1 << 16];
    for (size_t left = (size_t)(entry->end - entry->begin); left > 0;) {
        const size_t size = left < sizeof piece ? left : sizeof piece;
        if (fread(piece, 1, size, stream) != size)
            return failure(error, "cannot read all of %s", entry->name);
        for (size_t at = 0; at < size; at += entry->type->width)
            *values++ = entry->type->decode(piece + at);
        left -= size;
    }
    return true;
}

static bool check_memory(const Entry *entries, size_t count, Error *error) {
    double needed = 0;
    for (const Entry *entry = entries; entry < entries + count; entry++)
        needed += (double)(entry->end - entry->begin) / (double)entry->type->width * sizeof(float);
    const double available = (double)machine_memory();
    return needed <= available ||
           bad_input(error, "its arrays need %.1f GB of memory, and %.1f GB are available", needed / 1e9,
                     available / 1e9);
}

static bool read_arrays(ArrayFile *file, json_t *header, FILE *stream, size_t size, Error *error) {
    const size_t count = json_object_size(header);
    Entry *entries = allocate(count, sizeof *entries);
    bool valid = parse_entries(header, size, entries, error) && check_memory(entries, count, error);
    for (const Entry *entry = entries; valid && entry < entries + count; entry++)
        valid =
            read_values(stream, entry, array_file_add(file, entry->name, entry->rank, entry->sizes), error);
    free(entries);
    return valid;
}

static bool take_metadata(ArrayFile *file, json_t *header, Error *error) {
    json_t *metadata = json_object_get(header, METADATA_KEY);
    bool valid = !metadata || json_is_null(metadata) || json_is_object(metadata);
    const char *key;
    json_t *value;
    json_object_foreach(metadata, key, value) {
        valid = valid && json_is_string(value);
    }
    file->metadata = json_is_object(metadata) ? json_incref(metadata) : NULL;
    json_object_del(header, METADATA_KEY);
    return valid || bad_input(error, "damaged: its metadata must map names to text");
}

/* A file that another program has saved again may carry the checksum of what it held before. Only our own
 * writer, which sorts its keys, starts an array's entry with the offsets. */
static bool verify_checksum(ArrayFile *file, const uint8_t *header, size_t length, Error *error) {
    static const char OUR_ENTRY[] = "{\"data_offsets\":[";
    json_auto_t *stored = json_incref(json_object_get(file->metadata, CHECKSUM_KEY));
    json_object_del(file->metadata, CHECKSUM_KEY);
    return !stored || !memmem(header, length, OUR_ENTRY, strlen(OUR_ENTRY)) ||
           strcmp(json_string_value(stored), checksum_of(file).hex) == 0 ||
           bad_input(error, "damaged: its content does not match the checksum in its metadata (%s)",
                     CHECKSUM_KEY);
}

static bool read_contents(ArrayFile *file, FILE *stream, uint8_t *text, size_t length, size_t data_size,
                          Error *error) {
    if (fread(text, 1, length, stream) != length)
        return failure(error, "cannot read all of its header");
    json_error_t fault;
    json_auto_t *header = json_loadb((const char *)text, length, JSON_REJECT_DUPLICATES, &fault);
    if (!header)
        return bad_input(error, "damaged: its header is not JSON (%s)", fault.text);
    return take_metadata(file, header, error) && read_arrays(file, header, stream, data_size, error) &&
           verify_checksum(file, text, length, error);
}

static bool read_stream(ArrayFile *file, FILE *stream, Error *error) {
    struct stat status;
    if (fstat(fileno(stream), &status) != 0 || !S_ISREG(status.st_mode))
        return bad_input(error, "it is not a plain file");
    uint64_t length;
    if (fread(&length, LENGTH_BYTES, 1, stream) != 1 || ungetc(getc(stream), stream) != '{')
        return bad_input(error, "not a safetensors file, or its beginning is damaged");
    const size_t size = (size_t)status.st_size - LENGTH_BYTES;
    if (length > size || length > machine_memory())
        return bad_input(error, "cut short or damaged: its header claims %llu bytes",
                         (unsigned long long)length);
    uint8_t *text = allocate(length + 1, 1);
    const bool valid = read_contents(file, stream, text, length, size - length, error);
    free(text);
    return valid;
}

bool array_file_read(ArrayFile *file, const char *path, Error *error) {
    *file = (ArrayFile){0};
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return bad_input(error, "cannot read %s: %s", path, strerror(errno));
    const bool valid = read_stream(file, stream, error);
    fclose(stream);
    if (!valid) {
        array_file_free(file);
        error_place(error, "%s", path);
    }
    return valid;
}
