#include "data/samples.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

static const char *const NAMES[] = {"x_train.npy", "y_train.npy", "x_test.npy", "y_test.npy", NULL};

static const char *write_folder(const Dataset *dataset, Encoding how, const char *files[4]) {
    for (int i = 0; i < 4; i++)
        files[i] = sample_path("arrays/%s", NAMES[i]);
    sample_npy(files[0], files[1], dataset->shape, &dataset->train, how);
    sample_npy(files[2], files[3], dataset->shape, &dataset->test, how);
    return scratch_path("arrays");
}

static void any_type_order_and_layout_comes_back(void **state) {
    (void)state;
    const char *types[] = {"|u1", "<u2", ">i2", "<i4", "<i8", "<f4", ">f4", "<f8"};
    for (int seed = 0; seed < 100; seed++) {
        Random random = sample_stream(seed);
        const Shape shape = {seed % 3 ? 1 : 3, 4 + random_below(&random, 9), 4 + random_below(&random, 9)};
        Dataset dataset = sample_dataset(&random, shape);
        Encoding how = {.type = types[seed % COUNT_OF(types)], .flat = seed % 5 == 0};
        how.white = how.type[1] == 'f' && random_below(&random, 2) ? 1 : 255;
        how.channels_last = random_below(&random, 2);
        how.column_major = !how.flat && random_below(&random, 2);
        char options[100] = "";
        if (how.flat)
            snprintf(options, sizeof options, "data_size=%dx%d data_layout=channels_%s", shape.height,
                     shape.width, how.channels_last ? "last" : "first");
        const char *files[4];
        assert_loads_as(write_folder(&dataset, how, files), options, &dataset);
        sample_archive(scratch_path("keras.npz"), NAMES, files);
        assert_loads_as(scratch_path("keras.npz"), options, &dataset);
        dataset_free(&dataset);
    }
}

static void arrays_are_told_apart_by_name_or_shape(void **state) {
    (void)state;
    Random random = sample_stream(1);
    Dataset dataset = sample_dataset(&random, (Shape){1, 5, 5});
    const char *files[4];
    write_folder(&dataset, (Encoding){.type = "|u1", .white = 255}, files);
    const char *kmnist[] = {"train-imgs", "train-labels", "test-imgs", "test-labels"};
    for (int i = 0; i < 4; i++)
        sample_archive(sample_path("k/kmnist-%s.npz", kmnist[i]), (const char *[]){"arr_0.npy", NULL},
                       files + i);
    sample_text("k/kmnist_classmap.csv", "index,char\n");
    assert_loads_as(scratch_path("k"), "", &dataset);
    sample_archive(scratch_path("humps.npz"),
                   (const char *[]){"trainX.npy", "trainY.npy", "Xtest.npy", "ytest.npy", NULL}, files);
    assert_loads_as(scratch_path("humps.npz"), "", &dataset);

    sample_archive(scratch_path("plain.npz"), (const char *[]){"arr_0.npy", "arr_1.npy", NULL}, files);
    Dataset split = sample_load(scratch_path("plain.npz"), "");
    assert_int_equal(split.train.count + split.test.count, dataset.train.count);
    sample_archive(scratch_path("sheet.xlsx"), (const char *[]){"xl/workbook.xml", NULL}, files);
    assert_refused(scratch_path("sheet.xlsx"), "", "sheet.xlsx", "as CSV");
    assert_survives_damage(scratch_path("plain.npz"), scratch_path("plain.npz"), false);
    assert_survives_damage(scratch_path("arrays"), files[0], true);
    assert_survives_damage(scratch_path("arrays"), files[3], true);
    dataset_free(&split);
    dataset_free(&dataset);
}

/* Two images of 2x2, so one is left for training. */
static const char *two_images(const char *type, const void *pixels, size_t size) {
    sample_npy_raw(sample_path("two/images.npy"), type, "2, 2, 2", pixels, size);
    sample_npy_raw(sample_path("two/labels.npy"), "|u1", "2, 1", "\1\1", 2);
    return scratch_path("two");
}

static void assert_pixels(const char *data, const char *options, const char *expected) {
    Dataset dataset = sample_load(data, options);
    assert_memory_equal(dataset.train.pixels, expected, 4);
    dataset_free(&dataset);
}

static void intensities_are_scaled_or_refused(void **state) {
    (void)state;
    assert_pixels(two_images("|b1", "\0\1\1\0\0\1\1\0", 8), "", "\0\xff\xff\0");
    assert_pixels(two_images("|u1", "\0\4\x08\x10\0\4\x08\x10", 8), "data_range=0,16", "\0\x40\x80\xff");
    assert_refused(scratch_path("two"), "", "nearly black", "data_range");
    assert_pixels(two_images("<f2", (uint16_t[]){0, 0x3400, 0x3800, 0x3c00, 0, 0x3400, 0x3800, 0x3c00}, 16),
                  "", "\0\x40\x80\xff");
    assert_refused(scratch_path("two"), "data_range=0,255", "images.npy", "nearly black");
    const char *centred = two_images("<f4", (float[]){-1, 0, 1, 1, -1, 0, 1, 1}, 32);
    assert_refused(centred, "", "images.npy", "data_range");
    assert_pixels(centred, "data_range=-1,1", "\0\x80\xff\xff");
    assert_pixels(centred, "data_range=-1,1 data_invert=true", "\xff\x7f\0\0");
    assert_refused(centred, "data_range=1,-1", "data_range", "lower first");
    assert_refused(two_images("<f4", (float[8]){0.5F, 2.8F}, 32), "", "images.npy", "nearly black");
    assert_refused(two_images("<f4", (float[8]){0, NAN}, 32), "", "images.npy", "NaN");
    assert_refused(two_images("<u2", (uint16_t[8]){0, 256}, 16), "", "images.npy", "256, outside 0 to 255");
    assert_refused(two_images("|O", "pickled", 7), "", "images.npy", "Python objects");
}

static void labels_may_be_one_hot_and_must_be_in_range(void **state) {
    (void)state;
    const char *folder = two_images("|u1", "abcdefgh", 8), *labels = sample_path("two/labels.npy");
    sample_npy_raw(labels, "<f4", "2, 3", (float[]){0, 0, 1, 0, 0, 1}, 24);
    Dataset dataset = sample_load(folder, "");
    assert_int_equal(dataset.train.labels[0], 2);
    dataset_free(&dataset);
    sample_npy_raw(labels, ">i2", "2, 8", (uint8_t[32]){[11] = 1, [27] = 1}, 32); /* QMNIST's shape */
    dataset = sample_load(folder, "");
    assert_int_equal(dataset.train.labels[0], 5);
    dataset_free(&dataset);
    sample_npy_raw(labels, "<f4", "2, 3", (float[]){0, 0, 1, 1, 0, 1}, 24);
    assert_refused(folder, "", labels, "image 2: its label is neither");
    sample_npy_raw(labels, "<i4", "2,", (int[]){1, -1}, 8);
    assert_refused(folder, "", labels, "image 2: the label -1 is out of range");
    sample_npy_raw(labels, "<f4", "2,", (float[]){1.5F, 0}, 8);
    assert_refused(folder, "", labels, "whole number");
}

static void ambiguous_shapes_name_their_setting(void **state) {
    (void)state;
    const char *folder = two_images("|u1", "abcdefgh", 8), *images = sample_path("two/images.npy");
    sample_npy_raw(images, "|u1", "2, 3, 2, 3", (uint8_t[36]){200}, 36);
    assert_refused(folder, "", images, "data_layout=channels_first");
    sample_npy_raw(images, "|u1", "2, 12", (uint8_t[24]){200}, 24);
    assert_refused(folder, "", images, "data_layout=channels_last");
    sample_npy_raw(images, "|u1", "2, 6", (uint8_t[12]){200}, 12);
    assert_refused(folder, "", images, "data_size=HEIGHTxWIDTH");
    assert_refused(folder, "data_size=6", "data_size", "such as 28x28");
    sample_npy_raw(images, "<f4", "2, 4", (float[]){31, 170, 0.1F, 60, 45, 160, 0.4F, 80}, 32);
    assert_refused(folder, "", images, "number 3 of each row");
    sample_npy_raw(images, "<f8", "99999999999999999999, 28, 28", "", 0);
    assert_refused(folder, "", images, "more than the file holds");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_type_order_and_layout_comes_back),
        cmocka_unit_test(arrays_are_told_apart_by_name_or_shape),
        cmocka_unit_test(intensities_are_scaled_or_refused),
        cmocka_unit_test(labels_may_be_one_hot_and_must_be_in_range),
        cmocka_unit_test(ambiguous_shapes_name_their_setting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
