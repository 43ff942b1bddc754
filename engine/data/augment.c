#include "data/augment.h"

#include <math.h>
#include <string.h>

/* Source positions are 16.16 fixed point, as in Pillow, so that a row is a run of additions. */
enum { FRACTION_BITS = 16, ONE = 1 << FRACTION_BITS };

typedef struct {
    int right, down;
    double radians; /* counter-clockwise */
    bool mirrored;
} Motion;

static int at_least(int value, int low) {
    return value > low ? value : low;
}

static int at_most(int value, int high) {
    return value < high ? value : high;
}

/* The mirror comes last. A pixel is black if the turn or the shift took it from outside the frame. */
static void move_plane(Motion motion, int height, int width, const uint8_t *plane, uint8_t *out) {
    const int left = at_least(motion.right, 0), top = at_least(motion.down, 0);
    const unsigned columns = at_least(at_most(width + motion.right, width) - left, 0);
    const unsigned rows = at_least(at_most(height + motion.down, height) - top, 0);
    const int corner = (top - motion.down) * width + left - motion.right;

    const double cosine = cos(motion.radians), sine = sin(motion.radians);
    const int direction = motion.mirrored ? -1 : 1;
    const double u = -direction * (width - 1) / 2.0, v = -(height - 1) / 2.0;
    const int cosine_step = (int)lrint(cosine * ONE), sine_step = (int)lrint(sine * ONE);
    const int x_step = direction * cosine_step, y_step = direction * sine_step;
    int row_x = (int)lrint((u * cosine - v * sine + width / 2.0 - left) * ONE);
    int row_y = (int)lrint((u * sine + v * cosine + height / 2.0 - top) * ONE);
    for (int row = 0; row < height; row++, row_x -= sine_step, row_y += cosine_step)
        for (int i = 0, x = row_x, y = row_y; i < width; i++, x += x_step, y += y_step) {
            const unsigned from_column = x >> FRACTION_BITS, from_row = y >> FRACTION_BITS;
            *out++ =
                from_column < columns && from_row < rows ? plane[corner + from_row * width + from_column] : 0;
        }
}

void augment_image(const Augmentation *how, Random *random, Shape shape, const uint8_t *image, uint8_t *out) {
    /* Always four draws, so that switching one change off leaves the others as they were. */
    Motion motion;
    motion.right = (int)lrint(how->translate * shape.width * random_uniform(random, -1, 1));
    motion.down = (int)lrint(how->translate * shape.height * random_uniform(random, -1, 1));
    motion.radians = how->rotate * M_PI / 180 * random_uniform(random, -1, 1);
    motion.mirrored = random_below(random, 2) && how->flip;
    if (!motion.right && !motion.down && motion.radians == 0 && !motion.mirrored) {
        memcpy(out, image, shape_size(shape));
        return;
    }
    const size_t area = (size_t)shape.height * shape.width;
    for (int channel = 0; channel < shape.channels; channel++)
        move_plane(motion, shape.height, shape.width, image + channel * area, out + channel * area);
}

void corrupt_image(const Corruption *how, Random *random, Shape shape, const uint8_t *image, uint8_t *out) {
    const int rows = at_most((int)lrint(how->occlusion * shape.height), shape.height);
    const int columns = at_most((int)lrint(how->occlusion * shape.width), shape.width);
    const int top = random_below(random, shape.height - rows + 1);
    const int left = random_below(random, shape.width - columns + 1);
    memmove(out, image, shape_size(shape));
    if (how->noise > 0)
        for (size_t i = 0; i < shape_size(shape); i++)
            out[i] = (uint8_t)lrint(fmin(fmax(out[i] + 255 * how->noise * random_normal(random), 0), 255));
    for (int channel = 0; channel < shape.channels; channel++)
        for (int row = top; row < top + rows; row++)
            memset(out + ((size_t)channel * shape.height + row) * shape.width + left, 0, columns);
}
