#include "data/picture.h"

#include "base/files.h"
#include "data/transforms/transforms.h"

#include <png.h>

enum { GAP = 2, GAP_GREY = 128, SMALLEST_CELL = 56, LARGEST_CELL = 256 };

bool picture_write_png(const char *path, const Picture *picture, Error *error) {
    AtomicFile file;
    if (!atomic_open(&file, path, error))
        return false;
    const Shape shape = picture->shape;
    const size_t area = (size_t)shape.height * shape.width;
    auto_free uint8_t *mixed = allocate(area, shape.channels);
    image_gather((Shape){1, (int)area, shape.channels}, picture->pixels, (Steps){0, 1, (ptrdiff_t)area},
                 mixed);
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = shape.width,
                     .height = shape.height,
                     .format = shape.channels == 3 ? PNG_FORMAT_RGB : PNG_FORMAT_GRAY};
    if (png_image_write_to_stdio(&png, file.stream, 0, mixed, 0, NULL))
        return atomic_commit(&file, error);
    atomic_abandon(&file);
    return failure(error, "cannot write %s: %s", path, png.message);
}

/* Small images grow by a whole factor, so that their pixels stay sharp. */
static Shape cell_shape(Shape shape) {
    const int side = shape.height > shape.width ? shape.height : shape.width;
    const int wanted = side > LARGEST_CELL ? LARGEST_CELL : (SMALLEST_CELL + side - 1) / side * side;
    return (Shape){shape.channels, (shape.height * wanted + side - 1) / side,
                   (shape.width * wanted + side - 1) / side};
}

static void paste(Picture *sheet, int top, int left, Shape shape, const uint8_t *image) {
    for (size_t line = 0; line < (size_t)shape.channels * shape.height; line++, image += shape.width) {
        const size_t row = line / shape.height * sheet->shape.height + top + line % shape.height;
        memcpy(sheet->pixels + row * sheet->shape.width + left, image, shape.width);
    }
}

bool picture_write_sheet(const char *path, Shape shape, const uint8_t *const *cells, int rows, int columns,
                         Error *error) {
    const Shape cell = cell_shape(shape);
    Picture sheet = {
        .shape = {shape.channels, GAP + rows * (cell.height + GAP), GAP + columns * (cell.width + GAP)}};
    sheet.pixels = memset(allocate(shape_size(sheet.shape), 1), GAP_GREY, shape_size(sheet.shape));
    auto_free uint8_t *scaled = allocate(shape_size(cell), 1);
    for (int i = 0; i < rows * columns; i++)
        if (cells[i]) {
            convert_image(shape, cells[i], cell, scaled);
            paste(&sheet, GAP + i / columns * (cell.height + GAP), GAP + i % columns * (cell.width + GAP),
                  cell, scaled);
        }
    const bool written = picture_write_png(path, &sheet, error);
    free(sheet.pixels);
    return written;
}
