#include "data/samples.h"

#include "data/convert.h"
#include "data/picture.h"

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

static void assert_grey_png(png_uint_32 format, const void *stored, const char *expected) {
    png_image png = {.version = PNG_IMAGE_VERSION, .width = 2, .height = 1, .format = format};
    assert_true(png_image_write_to_file(&png, scratch_path("kind.png"), 0, stored, 0, NULL));
    Picture picture;
    Error error;
    assert_true(picture_read(scratch_path("kind.png"), &picture, &error));
    assert_int_equal(picture.shape.channels, 1);
    assert_memory_equal(picture.pixels, expected, 2);
    free(picture.pixels);
}

static void depth_and_transparency_are_undone(void **state) {
    (void)state;
    assert_grey_png(PNG_FORMAT_LINEAR_Y, (uint16_t[]){0x4040, 0xffff}, "\x40\xff");
    assert_grey_png(PNG_FORMAT_RGBA, (uint8_t[]){9, 9, 9, 255, 0, 0, 0, 0}, "\x09\xff");
}

static void a_jpeg_is_read_whole_or_refused(void **state) {
    (void)state;
    const char *path = scratch_path("photo.JPG");
    FILE *file = fopen(path, "wb");
    struct jpeg_error_mgr handlers;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&handlers)};
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, file);
    jpeg.image_width = 1, jpeg.image_height = 40, jpeg.input_components = 3, jpeg.in_color_space = JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    for (int row = 0; row < 40; row++)
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){(JSAMPLE[]){200, 100, 30}}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    const long size = ftell(file);
    fclose(file);

    Picture picture;
    Error error;
    assert_true(picture_read(path, &picture, &error));
    assert_close(picture.pixels[0], 200, 3);
    assert_close(picture.pixels[80], 30, 3);
    free(picture.pixels);
    assert_int_equal(truncate(path, size - 6), 0);
    assert_false(picture_read(path, &picture, &error));
    assert_bad_input(&error, "photo.JPG: a cut");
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
        cmocka_unit_test(a_jpeg_is_read_whole_or_refused),
        cmocka_unit_test(a_loop_of_links_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
