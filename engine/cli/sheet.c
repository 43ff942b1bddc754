#include "cli/sheet.h"

#include "data/picture.h"
#include "data/transforms/transforms.h"

enum { GAP = 2, GAP_GREY = 128, SMALLEST_CELL = 56, LARGEST_CELL = 256 };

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
