#include "data/picture.h"

#include "base/files.h"

#include <png.h>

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
