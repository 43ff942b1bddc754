#include "data/samples.h"

#include "data/picture.h"
#include "data/transforms/transforms.h"

#include <jpeglib.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void write_png(const char *path, Shape shape, const uint8_t *pixels) {
    Error error;
    assert_true(picture_write_png(path, &(Picture){shape, (uint8_t *)pixels}, &error));
}

static const char *write_folders(const char *root, const Dataset *dataset, const char *const *classes) {
    for (int test = 0; test <= 1; test++) {
        const Images *images = test ? &dataset->test : &dataset->train;
        for (int i = 0; i < images->count; i++)
            write_png(sample_path("%s/%s/%s/%d.png", root, test ? "testing" : "training",
                                  classes[images->labels[i]], i),
                      dataset->shape, images->pixels + i * shape_size(dataset->shape));
    }
    return scratch_path(root);
}

static void numbered_files_come_back_in_order(void **state) {
    (void)state;
    Random random = sample_stream(1);
    Dataset grey = sample_dataset(&random, (Shape){1, 5, 7}),
            colour = sample_dataset(&random, (Shape){3, 6, 4});
    write_folders("outer/inner", &grey, (const char *[]){"0", "1", "2", "3"});
    sample_text("outer/inner/training/0/._0.png", "macOS litter");
    sample_text("outer/inner/training/0/Thumbs.db", "Windows litter");
    sample_text("outer/labels.csv", "file,label\n");
    assert_loads_as(scratch_path("outer"), "", &grey);

    const char *root = write_folders("pets", &colour, (const char *[]){"Cat", "dog", "sea lion", "train"});
    Dataset loaded = sample_load(root, "");
    assert_string_equal(loaded.hash.hex, colour.hash.hex);
    assert_string_equal(json_string_value(json_array_get(loaded.class_names, 2)), "sea lion");
    assert_survives_damage(root, sample_path("pets/testing/dog/1.png"), true);
    dataset_free(&loaded);
    dataset_free(&grey);
    dataset_free(&colour);
}

static void mixed_sizes_need_a_size(void **state) {
    (void)state;
    write_png(sample_path("mixed/a/1.png"), (Shape){1, 2, 2}, (const uint8_t[]){10, 20, 30, 40});
    write_png(sample_path("mixed/b/1.png"), (Shape){3, 1, 1}, (const uint8_t[]){255, 0, 0});
    assert_refused(scratch_path("mixed"), "", "b/1.png", "data_size=HEIGHTxWIDTH");
    json_auto_t *settings = sample_settings(scratch_path("mixed"), "data_size=1x1");
    Dataset dataset;
    Error error;
    assert_true(dataset_read(settings, NULL, &dataset, &error));
    assert_memory_equal(dataset.train.pixels, ((uint8_t[]){25, 25, 25, 255, 0, 0}), 6);
    dataset_free(&dataset);
    assert_true(dataset_read(settings, &(Shape){1, 1, 1}, &dataset, &error));
    assert_memory_equal(dataset.train.pixels, ((uint8_t[]){25, 76}), 2);
    dataset_free(&dataset);
    sample_text("mixed/b/2.png", "<html>Sign in</html>");
    assert_refused(scratch_path("mixed"), "data_size=1x1", "b/2.png", "HTML");
}

static void scaling_weighs_by_area(void **state) {
    (void)state;
    uint8_t out[3];
    convert_image((Shape){1, 1, 3}, (const uint8_t[]){0, 90, 240}, (Shape){1, 1, 2}, out);
    assert_memory_equal(out, ((uint8_t[]){30, 190}), 2);
    convert_image((Shape){1, 2, 1}, (const uint8_t[]){0, 100}, (Shape){1, 3, 1}, out);
    assert_memory_equal(out, ((uint8_t[]){0, 50, 100}), 3);
}

static void assert_grey_png(png_uint_32 format, const void *stored, const char *options,
                            const char *expected) {
    png_image png = {.version = PNG_IMAGE_VERSION, .width = 2, .height = 1, .format = format};
    assert_true(png_image_write_to_file(&png, scratch_path("kind.png"), 0, stored, 0, NULL));
    Dataset dataset = sample_read(scratch_path("kind.png"), options);
    assert_int_equal(dataset.shape.channels, 1);
    assert_memory_equal(dataset.train.pixels, expected, 2);
    dataset_free(&dataset);
}

static void depth_and_transparency_are_undone(void **state) {
    (void)state;
    assert_grey_png(PNG_FORMAT_LINEAR_Y, (uint16_t[]){0x4040, 0xffff}, "", "\x40\xff");
    assert_grey_png(PNG_FORMAT_RGBA, (uint8_t[]){9, 9, 9, 255, 0, 0, 0, 0}, "", "\x09\xff");
}

static void blank_and_dark_pictures_name_their_setting(void **state) {
    (void)state;
    const char *path = scratch_path("kind.png");
    assert_grey_png(PNG_FORMAT_LINEAR_Y, (uint16_t[]){341, 1023}, "data_range=0,1023", "\x55\xff");
    assert_refused(path, "", "nearly black", "data_range");
    assert_refused(path, "data_range=0,1000", "kind.png", "1023, outside data_range");
    assert_grey_png(PNG_FORMAT_LINEAR_Y, (uint16_t[]){0, 16383}, "data_range=0,16383", "\0\xff");
    assert_refused(path, "", "nearly black", "data_range");
    assert_grey_png(PNG_FORMAT_GRAY, (uint8_t[]){0, 1}, "data_range=0,1", "\0\xff");
    assert_refused(path, "", "nearly black", "data_range");
    assert_grey_png(PNG_FORMAT_GA, (uint8_t[]){255, 255, 255, 0}, "data_background=black", "\xff\0");
    assert_refused(path, "", "blank", "data_background=black");
}

/* 16x24, in flat blocks of 8x8 that run 20, 60, 100 above 140, 180, 220. Returns the file's size. */
static long write_jpeg(const char *path, J_COLOR_SPACE space, uint8_t orientation) {
    FILE *file = fopen(path, "wb");
    struct jpeg_error_mgr handlers;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&handlers)};
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, file);
    const int samples = space == JCS_CMYK ? 4 : space == JCS_RGB ? 3 : 1;
    jpeg.image_width = 24, jpeg.image_height = 16, jpeg.input_components = samples,
    jpeg.in_color_space = space;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, 100, TRUE);
    jpeg_start_compress(&jpeg, TRUE);
    uint8_t exif[32] = "Exif\0\0II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0";
    exif[24] = orientation;
    jpeg_write_marker(&jpeg, JPEG_APP0 + 1, exif, sizeof exif);
    for (int row = 0; row < 16; row++) {
        JSAMPLE line[24 * 4];
        for (int i = 0; i < 24 * samples; i++)
            line[i] = i % samples == 3 ? 255 : 20 + 120 * (row / 8) + 40 * (i / samples / 8);
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){line}, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    const long size = ftell(file);
    fclose(file);
    return size;
}

static void assert_blocks(const char *path, const char *size, const char *blocks) {
    Dataset dataset = sample_read(path, size);
    for (int i = 0; i < 6; i++)
        assert_int_equal(dataset.train.pixels[i], 20 + 40 * (blocks[i] - 'a'));
    dataset_free(&dataset);
}

static void every_orientation_is_turned_upright(void **state) {
    (void)state;
    const char *seen[] = {"abcdef", "abcdef", "cbafed", "fedcba", "defabc",
                          "adbecf", "daebfc", "fcebda", "cfbead", "abcdef"};
    for (int orientation = 0; orientation <= 9; orientation++) {
        write_jpeg(scratch_path("phone.jpg"), orientation % 2 ? JCS_RGB : JCS_GRAYSCALE, orientation);
        assert_blocks(scratch_path("phone.jpg"),
                      orientation >= 5 && orientation <= 8 ? "data_size=3x2" : "data_size=2x3",
                      seen[orientation]);
    }
}

static void a_jpeg_is_read_unless_pixels_are_missing(void **state) {
    (void)state;
    const char *path = scratch_path("photo.jfif");
    write_jpeg(path, JCS_CMYK, 1);
    assert_blocks(path, "data_size=2x3", "abcdef");
    const long size = write_jpeg(path, JCS_RGB, 1);
    assert_survives_damage(path, path, false);
    assert_int_equal(truncate(path, size - 2), 0); /* only the closing mark */
    assert_blocks(path, "data_size=2x3", "abcdef");
    assert_int_equal(truncate(path, size - 12), 0);
    assert_refused(path, "", "photo.jfif", "a cut");
}

static void a_loop_of_links_ends(void **state) {
    (void)state;
    assert_int_equal(symlink(".", sample_path("loop/again")), 0);
    assert_refused(scratch_path("loop"), "", "loop/again", "nested folders");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbered_files_come_back_in_order),
        cmocka_unit_test(mixed_sizes_need_a_size),
        cmocka_unit_test(scaling_weighs_by_area),
        cmocka_unit_test(depth_and_transparency_are_undone),
        cmocka_unit_test(blank_and_dark_pictures_name_their_setting),
        cmocka_unit_test(every_orientation_is_turned_upright),
        cmocka_unit_test(a_jpeg_is_read_unless_pixels_are_missing),
        cmocka_unit_test(a_loop_of_links_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
