#include "data/formats/formats.h"

#include <jpeglib.h>
#include <libexif/exif-data.h>
#include <png.h>
#include <setjmp.h>

#include <jerror.h> /* needs jpeglib.h first */

static const char EXIF_MARK[6] = "Exif\0";

/* A picture as the libraries give it. Both report a fault by jumping, so this outlives their frames. */
typedef struct {
    Reading *reading;
    int height, width;
    int samples; /* for each pixel: grey or red, green and blue; then perhaps opacity */
    int depth;   /* the bytes of a sample, high one first */
    uint8_t *bytes;
    int orientation;
    bool cmyk, file_ended;
    Error *error;
    jmp_buf escape;
} Decoded;

static void make_room(Decoded *decoded, size_t height, size_t width, int samples, int depth) {
    if (height > LONGEST_PICTURE_SIDE || width > LONGEST_PICTURE_SIDE ||
        height * width * (samples * depth + 3) > decoded->reading->memory) {
        bad_input(decoded->error, "at %zux%zu it is past the limit for a side or for the memory", height,
                  width);
        longjmp(decoded->escape, 1);
    }
    decoded->height = (int)height, decoded->width = (int)width;
    decoded->samples = samples, decoded->depth = depth;
    decoded->bytes = allocate(height * width, samples * depth);
}

static uint8_t *row_of(const Decoded *decoded, size_t row) {
    return decoded->bytes + row * decoded->width * decoded->samples * decoded->depth;
}

/* `tiff` is what follows EXIF's mark, which PNG leaves out. */
static void read_orientation(Decoded *decoded, const uint8_t *tiff, size_t size) {
    uint8_t *block = memcpy(allocate(sizeof EXIF_MARK + size, 1), EXIF_MARK, sizeof EXIF_MARK);
    memcpy(block + sizeof EXIF_MARK, tiff, size);
    ExifData *exif = exif_data_new_from_data(block, sizeof EXIF_MARK + size);
    const ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2)
        decoded->orientation = exif_get_short(entry->data, exif_data_get_byte_order(exif));
    exif_data_unref(exif);
    free(block);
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
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    make_room(decoded, png_get_image_height(png, info), png_get_image_width(png, info),
              png_get_channels(png, info), png_get_bit_depth(png, info) / 8);
    for (int pass = 0; pass < passes; pass++)
        for (int row = 0; row < decoded->height; row++)
            png_read_row(png, row_of(decoded, row), NULL);
    png_read_end(png, info);
    png_uint_32 size;
    png_bytep tiff;
    if (png_get_eXIf_1(png, info, &size, &tiff))
        read_orientation(decoded, tiff, size);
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
    bad_input(decoded->error, "a cut or damaged JPEG file (%s)", message);
    longjmp(decoded->escape, 1);
}

/* Warnings pass, as in any viewer, unless the file ends before its pixels do: the rest would be grey. */
static void on_jpeg_message(j_common_ptr jpeg, int level) {
    Decoded *decoded = jpeg->client_data;
    if (level < 0)
        notice_add(decoded->reading->notice, "Some JPEG files have flaws that libjpeg reads past.");
    decoded->file_ended |= jpeg->err->msg_code == JWRN_JPEG_EOF;
    if (decoded->file_ended && jpeg->err->msg_code == JWRN_HIT_MARKER)
        on_jpeg_error(jpeg);
}

static bool run_jpeg(j_decompress_ptr jpeg, FILE *file, Decoded *decoded) {
    if (setjmp(decoded->escape))
        return false;
    jpeg_create_decompress(jpeg);
    jpeg_stdio_src(jpeg, file);
    jpeg_save_markers(jpeg, JPEG_APP0 + 1, 0xffff);
    jpeg_read_header(jpeg, TRUE);
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker; marker = marker->next)
        if (marker->data_length > sizeof EXIF_MARK && memcmp(marker->data, EXIF_MARK, sizeof EXIF_MARK) == 0)
            read_orientation(decoded, marker->data + sizeof EXIF_MARK,
                             marker->data_length - sizeof EXIF_MARK);
    decoded->cmyk = jpeg->out_color_space == JCS_CMYK;
    if (jpeg->out_color_space == JCS_UNKNOWN)
        ERREXIT(jpeg, JERR_CONVERSION_NOTIMPL);
    make_room(decoded, jpeg->image_height, jpeg->image_width, jpeg->num_components, 1);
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

/* Leaves a byte for each sample. A range that this depth cannot hold was meant for other files. */
static bool apply_range(Decoded *decoded) {
    Reading *reading = decoded->reading;
    const int top = decoded->depth == 2 ? 65535 : 255, samples = decoded->samples;
    const bool ranged = reading->has_range && reading->black >= 0 && reading->white <= top;
    if (reading->has_range && !ranged)
        notice_add(reading->notice, "data_range does not fit pictures that run from 0 to %d.", top);
    reading->saw_16_bits |= decoded->depth == 2;
    uint8_t *bytes = decoded->bytes;
    for (size_t i = 0; (ranged || top > 255) && i < (size_t)decoded->height * decoded->width * samples; i++) {
        const int value = top == 255 ? bytes[i] : bytes[2 * i] << 8 | bytes[2 * i + 1];
        const bool as_stored = !ranged || (samples % 2 == 0 && (int)(i % samples) == samples - 1);
        const double black = as_stored ? 0 : reading->black, white = as_stored ? top : reading->white;
        if (value < black || value > white)
            return bad_input(decoded->error, "a pixel is %d, outside data_range=%g,%g", value, black, white);
        bytes[i] = (uint8_t)((value - black) / (white - black) * 255 + 0.5);
    }
    return true;
}

/* Adobe's CMYK is stored inverted, so its black ink works as opacity over black. */
static bool lay_on_background(Decoded *decoded) {
    const int colours = decoded->samples - 1;
    const int background = decoded->cmyk || decoded->reading->black_background ? 0 : 255;
    const uint8_t *end =
        decoded->bytes + (size_t)(colours % 2) * decoded->height * decoded->width * (colours + 1);
    bool drawn = false, shows = false;
    for (uint8_t *pixel = decoded->bytes; pixel < end; pixel += colours + 1) {
        const int opacity = pixel[colours];
        drawn |= opacity != decoded->bytes[colours];
        for (int i = 0; i < colours; i++) {
            pixel[i] = (uint8_t)((pixel[i] * opacity + background * (255 - opacity) + 127) / 255);
            shows |= pixel[i] != background;
        }
    }
    return shows || !drawn || decoded->cmyk ||
           bad_input(decoded->error, "it comes out blank on a %s background; say data_background=%s",
                     background ? "white" : "black", background ? "black" : "white");
}

/* EXIF's orientations 5 to 8 swap the axes, and each axis may run backwards. */
static uint8_t *upright(const Decoded *decoded, Shape *shape) {
    const int turn = decoded->orientation, height = decoded->height, width = decoded->width;
    const bool swapped = turn >= 5 && turn <= 8;
    const bool from_right = turn == 2 || turn == 3 || turn == 7 || turn == 8;
    const bool from_bottom = turn == 3 || turn == 4 || turn == 6 || turn == 7;
    const ptrdiff_t pixel = decoded->samples, line = pixel * width, area = (ptrdiff_t)height * width;
    const ptrdiff_t across = from_right ? -pixel : pixel, down = from_bottom ? -line : line;
    const uint8_t *first = decoded->bytes + from_right * (line - pixel) + from_bottom * (height - 1) * line;
    *shape = (Shape){decoded->samples < 3 ? 1 : 3, swapped ? width : height, swapped ? height : width};
    uint8_t *pixels = allocate(area, shape->channels);
    image_gather(*shape, first, swapped ? (Steps){1, across, down} : (Steps){1, down, across}, pixels);
    if (shape->channels == 3 && memcmp(pixels, pixels + area, 2 * area) == 0)
        shape->channels = 1;
    return pixels;
}

/* Closes the file, which may be NULL. */
static uint8_t *read_stream(Reading *reading, FILE *file, Shape *shape, Error *error) {
    Decoded decoded = {.reading = reading, .error = error};
    const int first = file ? ungetc(getc(file), file) : EOF;
    const bool read = first == 0x89   ? decode_png(file, &decoded)
                      : first == 0xff ? decode_jpeg(file, &decoded)
                                      : bad_input(error, "not a PNG or JPEG picture");
    auto_free uint8_t *bytes = decoded.bytes;
    if (file)
        fclose(file);
    if (!read || !bytes)
        return NULL;
    return apply_range(&decoded) && lay_on_background(&decoded) ? upright(&decoded, shape) : NULL;
}

uint8_t *picture_read(Reading *reading, const char *path, Shape *shape, Error *error) {
    uint8_t *pixels = read_stream(reading, fopen(path, "rbe"), shape, error);
    Error what;
    if (!pixels && form_of(path, NULL, &what) != FORM_PICTURE)
        *error = what;
    return pixels;
}

uint8_t *picture_decode(Reading *reading, void *bytes, size_t size, Shape *shape, Error *error) {
    return read_stream(reading, fmemopen(bytes, size, "rb"), shape, error);
}
