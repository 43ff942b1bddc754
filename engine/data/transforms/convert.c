#include "data/transforms/transforms.h"

/* How much of old pixel `old` lies in new pixel `fresh`, on an axis of from x to units. */
static int overlap(int old, int from, int fresh, int to) {
    const int start = old * to > fresh * from ? old * to : fresh * from;
    const int end = (old + 1) * to < (fresh + 1) * from ? (old + 1) * to : (fresh + 1) * from;
    return end - start;
}

static void scale_plane(Shape from, const uint8_t *plane, Shape to, uint8_t *out) {
    const long long area = (long long)from.height * from.width;
    if (from.height == to.height && from.width == to.width) {
        memcpy(out, plane, (size_t)area);
        return;
    }
    auto_free uint32_t *sums =
        allocate(from.width, sizeof *sums); /* down each old column, over one new row */
    for (int row = 0; row < to.height; row++) {
        memset(sums, 0, from.width * sizeof *sums);
        for (int y = row * from.height / to.height; y * to.height < (row + 1) * from.height; y++) {
            const uint16_t weight = (uint16_t)overlap(y, from.height, row, to.height);
            for (int x = 0; x < from.width; x++)
                sums[x] += (uint32_t)weight * plane[(size_t)y * from.width + x];
        }
        for (int column = 0; column < to.width; column++) {
            long long sum = 0;
            for (int x = column * from.width / to.width; x * to.width < (column + 1) * from.width; x++)
                sum += (long long)sums[x] * overlap(x, from.width, column, to.width);
            *out++ = (uint8_t)((sum + area / 2) / area);
        }
    }
}

void convert_image(Shape from, const uint8_t *image, Shape to, uint8_t *out) {
    const size_t area = (size_t)from.height * from.width, new_area = (size_t)to.height * to.width;
    auto_free uint8_t *grey = from.channels > to.channels ? allocate(area, 1) : NULL;
    for (size_t i = 0; grey && i < area; i++)
        grey[i] =
            (uint8_t)((299 * image[i] + 587 * image[area + i] + 114 * image[2 * area + i] + 500) / 1000);
    for (int channel = 0; channel < to.channels; channel++)
        if (channel < from.channels)
            scale_plane(from, grey ? grey : image + channel * area, to, out + channel * new_area);
        else
            memcpy(out + channel * new_area, out, new_area);
}

Shape convert_target(Reading *reading, Shape shape) {
    const Shape wanted = reading->wanted;
    const Shape to = {wanted.channels ? wanted.channels : shape.channels,
                      wanted.height ? wanted.height : shape.height,
                      wanted.width ? wanted.width : shape.width};
    if (to.height != shape.height || to.width != shape.width)
        notice_add(reading->notice, "The images are scaled to %dx%d.", to.height, to.width);
    if (to.channels < shape.channels)
        notice_add(reading->notice, "Colour is converted to grey.");
    return to;
}

bool convert_part(Reading *reading, Images *part, Shape to, Error *error) {
    const size_t count = (size_t)part->count, old_size = shape_size(part->shape), size = shape_size(to);
    if (shape_equal(part->shape, to))
        return true;
    if (size > old_size && !reading_reserve(reading, (double)count * (double)(size - old_size), error))
        return false;
    uint8_t *converted = allocate(count, size);
    for (size_t i = 0; i < count; i++)
        convert_image(part->shape, part->pixels + i * old_size, to, converted + i * size);
    free(part->pixels);
    part->pixels = converted;
    part->shape = to;
    return true;
}

bool convert_as_asked(Reading *reading, Images *part, bool stored_transposed, Error *error) {
    const Shape to = convert_target(reading, part->shape);
    if (!convert_part(reading, part, to, error))
        return false;
    const bool automatic = reading->transpose == TRANSPOSE_AUTO && stored_transposed;
    if (automatic)
        notice_add(reading->notice,
                   "EMNIST stores its images transposed, so they are turned upright (data_transpose).");
    if (automatic || reading->transpose == TRANSPOSE_YES) {
        part->shape = (Shape){to.channels, to.width, to.height};
        images_reorder(part, (Steps){to.height * to.width, 1, to.width});
    }
    for (size_t i = 0; reading->invert && i < (size_t)part->count * shape_size(to); i++)
        part->pixels[i] = 255 - part->pixels[i];
    return true;
}

static uint8_t *centres_of(const Images *images, Shape whole, Shape centre, int trim) {
    const Steps steps = {(ptrdiff_t)whole.height * whole.width, whole.width, 1};
    const size_t corner = (size_t)trim * whole.width + trim;
    uint8_t *centres = allocate(images->count, shape_size(centre));
    for (size_t i = 0; i < (size_t)images->count; i++)
        image_gather(centre, images->pixels + i * shape_size(whole) + corner, steps,
                     centres + i * shape_size(centre));
    return centres;
}

bool trim_images(Dataset *dataset, int trim, Error *error) {
    const Shape whole = dataset->shape;
    const Shape centre = {whole.channels, whole.height - 2 * trim, whole.width - 2 * trim};
    if (trim == 0)
        return true;
    if (centre.height < 1 || centre.width < 1)
        return bad_input(error, "data_trim = %d leaves nothing of an image of %dx%d", trim, whole.height,
                         whole.width);
    auto_free uint8_t *whole_test = dataset->test.pixels;
    dataset->untrimmed = dataset->train.pixels;
    dataset->train.pixels = centres_of(&dataset->train, whole, centre, trim);
    dataset->test.pixels = whole_test ? centres_of(&dataset->test, whole, centre, trim) : NULL;
    dataset->shape = dataset->train.shape = dataset->test.shape = centre;
    dataset->trim = trim;
    return true;
}
