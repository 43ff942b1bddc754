#include "base/safetensors.h"

#include "base/files.h"
#include "base/random.h"
#include "support/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static ArrayFile random_file(Random *random) {
    ArrayFile file = {.metadata = json_pack("{s:s}", "epoch", "3")};
    for (int i = random_below(random, 12); i >= 0; i--) {
        char name[16];
        snprintf(name, sizeof name, "w%d", i);
        size_t sizes[4];
        for (int axis = 0; axis < 4; axis++)
            sizes[axis] = 1 + (size_t)random_below(random, 4);
        float *values = array_file_add(&file, name, random_below(random, 5), sizes);
        for (size_t k = 0; k < file.arrays[file.count - 1].count; k++)
            values[k] = (float)random_normal(random);
    }
    return file;
}

static void assert_same(const ArrayFile *got, const ArrayFile *want) {
    assert_int_equal(got->count, want->count);
    assert_true(json_equal(got->metadata, want->metadata));
    for (const NamedArray *array = want->arrays; array < want->arrays + want->count; array++) {
        const NamedArray *found = array_file_find(got, array->name);
        assert_non_null(found);
        assert_int_equal(found->rank, array->rank);
        assert_memory_equal(found->sizes, array->sizes, sizeof array->sizes);
        assert_memory_equal(found->values, array->values, array->count * sizeof(float));
    }
}

static void overwrite(const char *path, const void *bytes, size_t size) {
    remove(path); /* truncating would wait for the disk */
    FILE *file = fopen(path, "wb");
    fwrite(bytes, 1, size, file);
    assert_int_equal(fclose(file), 0);
}

static void files_come_back_and_damage_never_changes_a_value(void **state) {
    (void)state;
    const char *path = scratch_path("weights.safetensors");
    for (int seed = 0; seed < 20; seed++) {
        Random random = random_stream((uint64_t)seed, RANDOM_TEST, 0, 0);
        ArrayFile written = random_file(&random), read;
        Error error;
        assert_true(array_file_write(&written, path, &error));
        assert_true(array_file_read(&read, path, &error));
        assert_same(&read, &written);
        array_file_free(&read);

        size_t size = 0;
        char *bytes = file_read(path, 1 << 20, &size, &error);
        const char *key = strstr(bytes + 8, "__metadata__");
        for (int trial = 0; trial < 50; trial++) {
            const int at = random_below(&random, (int)size), bit = 1 << random_below(&random, 8);
            bytes[at] = (char)(bytes[at] ^ bit);
            overwrite(path, bytes, trial % 5 ? size : (size_t)at);
            bytes[at] = (char)(bytes[at] ^ bit);
            if (array_file_read(&read, path, &error)) {
                /* Only a change to the checksum's own name passes, as a file that has none. */
                assert_in_range(bytes + at - key, strlen("__metadata__\":{\""),
                                strlen("__metadata__\":{\"dbpc_sha256"));
                array_file_free(&read);
            } else {
                assert_bad_input(&error, path);
                assert_int_equal(read.count, 0);
            }
        }
        free(bytes);
        array_file_free(&written);
    }
}

static bool read_foreign(const char *header, const void *data, size_t size, ArrayFile *file, Error *error) {
    char bytes[512];
    const uint64_t length = strlen(header);
    memcpy(bytes, &length, 8);
    memcpy(stpcpy(bytes + 8, header), data, size);
    overwrite(scratch_path("foreign"), bytes, 8 + length + size);
    return array_file_read(file, scratch_path("foreign"), error);
}

static void other_floating_types_are_converted(void **state) {
    (void)state;
    const struct {
        double f64;
        uint16_t f16[3], bf16;
    } data = {0.25, {0xc100, 0x0001, 0x7c00}, 0x4040};
    ArrayFile file;
    Error error;
    assert_true(read_foreign("{\"b\":{\"dtype\":\"BF16\",\"shape\":[],\"data_offsets\":[14,16]},"
                             "\"d\":{\"dtype\":\"F64\",\"shape\":[1],\"data_offsets\":[0,8]},"
                             "\"h\":{\"dtype\":\"F16\",\"shape\":[3],\"data_offsets\":[8,14]}}",
                             &data, sizeof data, &file, &error));
    assert_close(array_file_find(&file, "b")->values[0], 3, 0);
    assert_close(array_file_find(&file, "d")->values[0], 0.25, 0);
    assert_memory_equal(array_file_find(&file, "h")->values, ((float[]){-2.5F, 0x1p-24F, INFINITY}), 12);
    array_file_free(&file);
}

/* The header is as Python's safetensors writes it. */
static void weights_edited_elsewhere_may_keep_their_metadata(void **state) {
    (void)state;
    ArrayFile file;
    Error error;
    assert_true(read_foreign("{\"__metadata__\":{\"dbpc_sha256\":\"0123\",\"epoch\":\"3\"},"
                             "\"w\":{\"dtype\":\"F32\",\"shape\":[1],\"data_offsets\":[0,4]}}",
                             &(float){2}, 4, &file, &error));
    assert_close(array_file_find(&file, "w")->values[0], 2, 0);
    assert_int_equal(json_object_size(file.metadata), 1);
    array_file_free(&file);
}

static void impossible_headers_are_refused(void **state) {
    (void)state;
    const char *cases[][2] = {
        {"{\"w\":{\"dtype\":\"I32\",\"shape\":[2],\"data_offsets\":[0,8]}}", "save it as F32"},
        {"{\"w\":{\"dtype\":\"F32\",\"shape\":[3],\"data_offsets\":[0,8]}}", "needs 12 bytes"},
        {"{\"w\":{\"dtype\":\"F32\",\"shape\":[1],\"data_offsets\":[4,8]}}", "follows a gap"},
        {"{\"w\":{\"dtype\":\"F32\",\"shape\":[1000000000000],\"data_offsets\":[0,4000000000000]}}",
         "cut short"},
        {"{\"w\":{\"dtype\":\"F32\",\"shape\":[4294967296,4294967296],\"data_offsets\":[0,0]}}",
         "impossible"},
        {"{\"__metadata__\":{\"epoch\":3}}", "metadata"},
        {"<html>", "not a safetensors file"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ArrayFile file;
        Error error;
        assert_false(read_foreign(cases[i][0], "12345678", 8, &file, &error));
        assert_bad_input(&error, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_come_back_and_damage_never_changes_a_value),
        cmocka_unit_test(other_floating_types_are_converted),
        cmocka_unit_test(weights_edited_elsewhere_may_keep_their_metadata),
        cmocka_unit_test(impossible_headers_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
