#include "data/augment.h"

#include <math.h>
#include <string.h>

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

static int fixed_point(double value) {
    return (int)lrint(value * (1 << WARP_BITS));
}

/* The mirror comes last. A pixel is black if the turn or the shift took it from outside the frame. */
static Warp warp_of(Motion motion, int height, int width, int trim) {
    const int left = at_least(motion.right - trim, 0), top = at_least(motion.down - trim, 0);
    const bool shifted = motion.right || motion.down || trim;
    const double cosine = cos(motion.radians), sine = sin(motion.radians);
    const int direction = motion.mirrored ? -1 : 1;
    const double u = -direction * (width - 1) / 2.0, v = -(height - 1) / 2.0;
    return (Warp){
        .moves = shifted || motion.radians != 0 || motion.mirrored,
        .x = fixed_point(u * cosine - v * sine + width / 2.0 - left),
        .y = fixed_point(u * sine + v * cosine + height / 2.0 - top),
        .x_across = direction * fixed_point(cosine),
        .y_across = direction * fixed_point(sine),
        .x_down = -fixed_point(sine),
        .y_down = fixed_point(cosine),
        .columns = at_least(at_most(width + trim + motion.right, width) - left, 0),
        .rows = at_least(at_most(height + trim + motion.down, height) - top, 0),
        .corner = (top + trim - motion.down) * (width + 2 * trim) + left + trim - motion.right,
    };
}

Warp augment_draw(const Augmentation *how, Random *random, Shape shape) {
    /* Always six draws, so that switching one change off leaves the others as they were. */
    Motion motion;
    motion.right = (int)lrint(how->translate * shape.width * random_uniform(random, -1, 1));
    motion.down = (int)lrint(how->translate * shape.height * random_uniform(random, -1, 1));
    motion.radians = how->rotate * M_PI / 180 * random_uniform(random, -1, 1);
    motion.mirrored = random_below(random, 2) && how->flip;
    motion.right += random_below(random, 2 * how->crop_shift + 1) - how->crop_shift;
    motion.down += random_below(random, 2 * how->crop_shift + 1) - how->crop_shift;
    return warp_of(motion, shape.height, shape.width, how->trim);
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
