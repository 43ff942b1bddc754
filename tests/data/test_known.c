#include "data/samples.h"

#include <stdlib.h>
#include <string.h>

static Dataset describe(const char *name) {
    json_auto_t *settings = sample_settings(name, "");
    Dataset description;
    Error error;
    assert_true(dataset_describe(settings, &description, &error));
    return description;
}

static void a_description_matches_the_files(void **state) {
    const char *name = *state;
    const Dataset description = describe(name);
    Dataset dataset;
    Error error;
    if (!sample_try(name, "", &dataset, &error)) {
        assert_non_null(strstr(error.message, "DBPC_OFFLINE is set"));
        skip(); /* not on this machine */
    }
    assert_string_equal(dataset_hash(&dataset).hex, description.hash.hex);
    assert_int_equal(dataset.classes, description.classes);
    assert_int_equal(dataset.train.count, description.train.count);
    assert_int_equal(dataset.test.count, description.test.count);
    assert_string_equal(dataset.notice, "");
    dataset_free(&dataset);
}

/* Committed results depend on these. */
static void hashes_never_change(void **state) {
    (void)state;
    setenv("DBPC_DATA", scratch_path("empty"), 1);
    assert_memory_equal(describe("mnist").hash.hex, "f432ac770845baaa", 16);
    assert_memory_equal(describe("fashion").hash.hex, "7a455deacae0a80c", 16);
    assert_memory_equal(describe("shapes1").hash.hex, "ba2d3200146a2220", 16);
    assert_memory_equal(describe("shapes2").hash.hex, "416f7d03cdccf6af", 16);
    assert_memory_equal(describe("shapes_c").hash.hex, "d91d4b996c860ce4", 16);
}

static void shapes_are_symmetric_and_of_their_kind(void **state) {
    (void)state;
    Dataset dataset = sample_load("shapes_c", "data_seed=7");
    assert_int_equal(dataset.classes, 7);
    assert_int_equal(dataset.train.count, 1200);
    assert_string_not_equal(dataset.hash.hex, describe("shapes_c").hash.hex);
    assert_memory_not_equal(dataset.train.pixels, dataset.test.pixels, shape_size(dataset.shape));
    for (int i = 0; i < dataset.test.count; i++) {
        const uint8_t(*image)[64][64] = (const void *)(dataset.test.pixels + i * shape_size(dataset.shape));
        const int label = dataset.test.labels[i], red = image[0][32][32], blue = image[2][32][32];
        assert_true(label == 6 ? red == blue : label % 2 ? blue > red : red > blue);
        for (int row = 0; row < 64; row++)
            for (int column = 0; column < 32; column++)
                assert_int_equal(image[0][row][column], image[0][row][63 - column]);
    }
    dataset_free(&dataset);
}

static void known_sets_can_be_converted(void **state) {
    (void)state;
    Dataset dataset = sample_load("shapes_c", "data_size=8x8 data_colour=grey");
    assert_true(shape_equal(dataset.shape, (Shape){1, 8, 8}));
    dataset_free(&dataset);
    assert_refused("shapes2", "data_label=last", "shapes2", "are for files");
}

int main(void) {
    setenv("DBPC_OFFLINE", "1", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(a_description_matches_the_files, "mnist"),
        cmocka_unit_test_prestate(a_description_matches_the_files, "fashion"),
        cmocka_unit_test(hashes_never_change),
        cmocka_unit_test(shapes_are_symmetric_and_of_their_kind),
        cmocka_unit_test(known_sets_can_be_converted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
