#include "data/pixels.h"

#include "base/memory.h"
#include "data/limits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Rounding, in whatever wrote the file, may leave a value this far outside its range. */
static const double SLACK = 1e-3;
static const char RANGE_HINT[] = "give the values of black and white with data_range=BLACK,WHITE";

bool pixels_reserve(Reading *reading, Pixels *pixels, size_t more, Error *error) {
    if (!reading_reserve(reading, (double)more, error))
        return false;
    if (pixels->count + more > pixels->capacity) {
        pixels->capacity = pixels->count + pixels->count / 4 + more;
        pixels->bytes = reallocate(pixels->bytes, pixels->capacity, 1);
    }
    return true;
}

static bool up_to_one(const Pixels *pixels) {
    return pixels->brightest <= 1 + SLACK;
}

static bool refuse_value(const Reading *reading, double value, Error *error) {
    if (!isfinite(value))
        return bad_input(error, "a pixel is %s", isnan(value) ? "NaN" : "infinite");
    if (reading->has_range)
        return bad_input(error, "a pixel is %g, outside data_range=%g,%g", value, reading->black,
                         reading->white);
    return bad_input(error, "a pixel is %g, outside 0 to 255; %s", value, RANGE_HINT);
}

/* With no range given, white is 1 until a brighter value shows that it is 255. */
bool pixels_add(const Reading *reading, Pixels *pixels, const double *values, size_t count, Error *error) {
    const double black = reading->has_range ? reading->black : 0;
    const double white = reading->has_range ? reading->white : 255;
    const double slack = reading->has_range ? SLACK * (white - black) : SLACK;
    const bool was_up_to_one = up_to_one(pixels);
    for (size_t i = 0; i < count; i++) {
        if (!(values[i] >= black - slack && values[i] <= white + slack))
            return refuse_value(reading, values[i], error);
        if (values[i] > pixels->brightest)
            pixels->brightest = values[i];
        pixels->fractional |= !reading->has_range && values[i] != (int)values[i];
    }
    if (!reading->has_range && was_up_to_one && !up_to_one(pixels))
        for (size_t i = 0; i < pixels->count; i++)
            pixels->bytes[i] = pixels->bytes[i] >= 128;
    const double span = !reading->has_range && up_to_one(pixels) ? 1 : white - black;
    uint8_t *out = pixels->bytes + pixels->count;
    for (size_t i = 0; i < count; i++)
        out[i] = (uint8_t)((values[i] - black) / span * 255 + 0.5);
    pixels->count += count;
    return true;
}

bool pixels_adopt(const Reading *reading, Pixels *pixels, size_t count, Error *error) {
    const uint8_t *bytes = pixels->bytes;
    uint8_t brightest = 0;
    for (size_t i = 0; i < count && brightest < 255; i++)
        brightest = bytes[i] > brightest ? bytes[i] : brightest;
    if (!reading->has_range && brightest > 1) {
        pixels->count = count;
        pixels->brightest = brightest;
    }
    while (pixels->count < count)
        if (!pixels_add(reading, pixels, &(double){bytes[pixels->count]}, 1, error))
            return false;
    return true;
}

static bool settle_range(Reading *reading, const Pixels *pixels, Error *error) {
    if (reading->has_range || pixels->brightest == 0)
        return true;
    reading->saw_fractions |= up_to_one(pixels);
    reading->saw_bytes |= !up_to_one(pixels);
    if (reading->saw_fractions && reading->saw_bytes)
        return bad_input(error, "one file's pixels go up to 1 and another's beyond; %s", RANGE_HINT);
    if (up_to_one(pixels))
        notice_add(reading->notice, "No pixel is above 1, so 1 is read as white (data_range).");
    else if (pixels->brightest < 64 && pixels->fractional)
        return bad_input(error, "its pixels are fractions up to %g, so white is neither 1 nor 255; %s",
                         pixels->brightest, RANGE_HINT);
    else if (pixels->brightest < 64)
        notice_add(reading->notice, "The brightest pixel is %g, and white is taken to be 255 (data_range).",
                   pixels->brightest);
    return true;
}

/* As [channels, height, width]. */
static bool fold_row(const Reading *reading, size_t count, size_t sizes[3]) {
    for (size_t channels = 1; channels <= 3; channels += 2) {
        const size_t side = (size_t)llround(sqrt((double)count / (double)channels));
        sizes[0] = channels;
        sizes[1] = reading->wanted.height ? (size_t)reading->wanted.height : side;
        sizes[2] = reading->wanted.width ? (size_t)reading->wanted.width : side;
        if (count > 0 && channels * sizes[1] * sizes[2] == count)
            return true;
    }
    return false;
}

bool folding_exists(const Reading *reading, size_t count) {
    size_t sizes[3];
    return fold_row(reading, count, sizes);
}

static bool fold_flat(const Reading *reading, size_t count, size_t sizes[3], Error *error) {
    if (fold_row(reading, count, sizes))
        return sizes[0] == 1 || reading->layout != LAYOUT_AUTO ||
               bad_input(
                   error,
                   "a row of %zu pixels is a colour image of %zux%zu; say data_layout=channels_first if all "
                   "its red comes first, or data_layout=channels_last if it runs red, green, blue, red, ...",
                   count, sizes[1], sizes[2]);
    if (reading->wanted.height)
        return bad_input(error, "a row of %zu pixels is not an image of %dx%d (data_size)", count,
                         reading->wanted.height, reading->wanted.width);
    return bad_input(error, "a row of %zu pixels is not a square image; give data_size=HEIGHTxWIDTH", count);
}

static bool is_channel_count(size_t size) {
    return size == 1 || size == 3;
}

static bool find_channels(const Reading *reading, const size_t sizes[3], bool *last, Error *error) {
    const bool first = is_channel_count(sizes[0]) && reading->layout != LAYOUT_CHANNELS_LAST;
    *last = is_channel_count(sizes[2]) && reading->layout != LAYOUT_CHANNELS_FIRST;
    if (first && *last)
        return bad_input(error,
                         "images of %zux%zux%zu can be read two ways; say data_layout=channels_first or "
                         "data_layout=channels_last",
                         sizes[0], sizes[1], sizes[2]);
    return first || *last ||
           bad_input(error, "images of %zux%zux%zu do not have 1 or 3 channels %s", sizes[0], sizes[1],
                     sizes[2],
                     reading->layout == LAYOUT_AUTO ? "first or last" : "where data_layout puts them");
}

bool folding_choose(const Reading *reading, int rank, const size_t *sizes, Folding *folding, Error *error) {
    size_t folded[3] = {1, 0, 0};
    bool last = reading->layout == LAYOUT_CHANNELS_LAST;
    if (rank < 1 || rank > 3)
        return bad_input(error, "an array of images has 2 to 4 axes, and this has %d", rank + 1);
    if (rank == 1 && !fold_flat(reading, sizes[0], folded, error))
        return false;
    if (rank == 3 && !find_channels(reading, sizes, &last, error))
        return false;
    if (rank == 3)
        folded[0] = sizes[last ? 2 : 0];
    if (rank > 1)
        memcpy(folded + 1, sizes + (rank == 3 && !last), 2 * sizeof *sizes);
    if (!folded[1] || !folded[2] || folded[1] > LONGEST_SIDE || folded[2] > LONGEST_SIDE)
        return bad_input(error, "its images are %zux%zu, and a side must be from 1 to the limit of %d",
                         folded[1], folded[2], LONGEST_SIDE);
    *folding = (Folding){{(int)folded[0], (int)folded[1], (int)folded[2]}, last && folded[0] > 1};
    return true;
}

static void separate_channels(Shape shape, size_t count, uint8_t *images) {
    const size_t size = shape_size(shape), area = size / shape.channels;
    uint8_t *mixed = allocate(size, 1);
    for (uint8_t *image = images; image < images + count * size; image += size) {
        memcpy(mixed, image, size);
        for (int channel = 0; channel < shape.channels; channel++)
            for (size_t i = 0; i < area; i++)
                image[channel * area + i] = mixed[i * shape.channels + channel];
    }
    free(mixed);
}

bool pixels_finish(Reading *reading, Pixels *pixels, Folding folding, Part *part, Error *error) {
    const size_t count = pixels->count / shape_size(folding.shape);
    if (!settle_range(reading, pixels, error))
        return false;
    if (folding.channels_last)
        separate_channels(folding.shape, count, pixels->bytes);
    part->shape = folding.shape;
    part->images.count = (int)count;
    part->images.pixels = reallocate(pixels->bytes, pixels->count, 1);
    *pixels = (Pixels){0};
    return true;
}
