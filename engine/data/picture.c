#include "data/picture.h"

#include "base/files.h"
#include "base/memory.h"
#include "data/form.h"
#include "data/limits.h"

#include <errno.h>
#include <jpeglib.h>
#include <png.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <jerror.h> /* needs jpeglib.h first */

/* A picture as the libraries give it. Both report a fault by jumping, so this outlives their frames. */
typedef struct {
    int height, width, samples; /* three for each pixel, or four with opacity */
    uint8_t *bytes;
    Error *error;
    jmp_buf escape;
} Decoded;

static void make_room(Decoded *decoded, size_t height, size_t width, int samples) {
    if (height > LONGEST_PICTURE_SIDE || width > LONGEST_PICTURE_SIDE) {
        bad_input(decoded->error, "it is %zux%zu, and the limit for a side is %d", height, width,
                  LONGEST_PICTURE_SIDE);
        longjmp(decoded->escape, 1);
    }
    if (height * width * (samples + 3) > memory_available() / MEMORY_SHARE) {
        bad_input(decoded->error, "at %zux%zu it needs more than the limit, a third of the memory", height,
                  width);
        longjmp(decoded->escape, 1);
    }
    decoded->height = (int)height;
    decoded->width = (int)width;
    decoded->samples = samples;
    decoded->bytes = allocate(height * width, samples);
}

static uint8_t *row_of(const Decoded *decoded, size_t row) {
    return decoded->bytes + row * decoded->width * decoded->samples;
}

static void on_png_error(png_structp png, const char *message) {
    Decoded *decoded = png_get_error_ptr(png);
    bad_input(decoded->error, "a cut or damaged PNG file (%s)", message);
    longjmp(decoded->escape, 1);
}

static void on_png_warning(png_structp png, const char *message) {
    (void)png, (void)message; /* about colour profiles and the like, which are not used */
}

/* The stored values, as other tools for learning take them: libpng's simple interface would apply gamma. */
static bool run_png(png_structp png, png_infop info, Decoded *decoded) {
    if (setjmp(decoded->escape))
        return false;
    png_read_info(png, info);
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    make_room(decoded, png_get_image_height(png, info), png_get_image_width(png, info),
              png_get_channels(png, info));
    for (int pass = 0; pass < passes; pass++)
        for (int row = 0; row < decoded->height; row++)
            png_read_row(png, row_of(decoded, row), NULL);
    png_read_end(png, NULL);
    return true;
}

static bool decode_png(FILE *file, Decoded *decoded) {
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, decoded, on_png_error, on_png_warning);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    const bool read = run_png(png, info, decoded);
    png_destroy_read_struct(&png, &info, NULL);
    return read;
}

static void on_jpeg_error(j_common_ptr jpeg) {
    Decoded *decoded = jpeg->client_data;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    bad_input(decoded->error, "a cut, damaged or CMYK JPEG file (%s)", message);
    longjmp(decoded->escape, 1);
}

/* libjpeg only warns about a cut file, and fills the rest with grey. Cameras do write stray bytes. */
static void on_jpeg_message(j_common_ptr jpeg, int level) {
    if (level < 0 && jpeg->err->msg_code != JWRN_EXTRANEOUS_DATA && jpeg->err->msg_code != JWRN_JFIF_MAJOR)
        on_jpeg_error(jpeg);
}

static bool run_jpeg(j_decompress_ptr jpeg, FILE *file, Decoded *decoded) {
    if (setjmp(decoded->escape))
        return false;
    jpeg_create_decompress(jpeg);
    jpeg_stdio_src(jpeg, file);
    jpeg_read_header(jpeg, TRUE);
    jpeg->out_color_space = JCS_RGB;
    make_room(decoded, jpeg->image_height, jpeg->image_width, 3);
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height)
        jpeg_read_scanlines(jpeg, &(JSAMPROW){row_of(decoded, jpeg->output_scanline)}, 1);
    jpeg_finish_decompress(jpeg);
    return true;
}

static bool decode_jpeg(FILE *file, Decoded *decoded) {
    struct jpeg_error_mgr handlers;
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&handlers), .client_data = decoded};
    handlers.error_exit = on_jpeg_error;
    handlers.emit_message = on_jpeg_message;
    const bool read = run_jpeg(&jpeg, file, decoded);
    jpeg_destroy_decompress(&jpeg);
    return read;
}

static Picture planes_of(const Decoded *decoded) {
    const size_t area = (size_t)decoded->height * decoded->width;
    uint8_t *planes = allocate(area, 3);
    for (size_t i = 0; i < area; i++) {
        const uint8_t *pixel = decoded->bytes + i * decoded->samples;
        const int opacity = decoded->samples == 4 ? pixel[3] : 255;
        for (int channel = 0; channel < 3; channel++)
            planes[channel * area + i] =
                (uint8_t)((pixel[channel] * opacity + 255 * (255 - opacity) + 127) / 255);
    }
    const bool grey = memcmp(planes, planes + area, 2 * area) == 0;
    return (Picture){{grey ? 1 : 3, decoded->height, decoded->width}, planes};
}

static bool decode(const char *path, Decoded *decoded) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return bad_input(decoded->error, "cannot read it: %s", strerror(errno));
    const int first = ungetc(getc(file), file);
    const bool read = first == 0x89 ? decode_png(file, decoded) : first == 0xff && decode_jpeg(file, decoded);
    fclose(file);
    if (first != 0x89 && first != 0xff && form_of(path, NULL, decoded->error) != FORM_OTHER)
        bad_input(decoded->error, "not a PNG or JPEG file");
    return read;
}

bool picture_read(const char *path, Picture *picture, Error *error) {
    Decoded decoded = {.error = error};
    const bool read = decode(path, &decoded);
    if (read)
        *picture = planes_of(&decoded);
    else
        error_place(error, "%s", path);
    free(decoded.bytes);
    return read;
}

bool picture_write_png(const char *path, const Picture *picture, Error *error) {
    AtomicFile file;
    if (!atomic_open(&file, path, error))
        return false;
    const Shape shape = picture->shape;
    const size_t area = (size_t)shape.height * shape.width;
    uint8_t *mixed = allocate(area, shape.channels);
    for (size_t i = 0; i < area; i++)
        for (int channel = 0; channel < shape.channels; channel++)
            mixed[i * shape.channels + channel] = picture->pixels[channel * area + i];
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = shape.width,
                     .height = shape.height,
                     .format = shape.channels == 3 ? PNG_FORMAT_RGB : PNG_FORMAT_GRAY};
    const bool written = png_image_write_to_stdio(&png, file.stream, 0, mixed, 0, NULL);
    free(mixed);
    if (written)
        return atomic_commit(&file, error);
    atomic_abandon(&file);
    return failure(error, "cannot write %s: %s", path, png.message);
}
