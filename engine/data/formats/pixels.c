#include "data/formats/pixels.h"

#include <float.h>
#include <math.h>

/* Rounding, in whatever wrote the file, may leave a value this far outside its range. */
static const double SLACK = 1e-3;
/* A measurement that varies by fewer levels than this is all but lost. */
static const double FEWEST_LEVELS = 5;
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

static double span_of(const Reading *reading, const Pixels *pixels) {
    return reading->has_range ? reading->white - reading->black : pixels->above_one ? 255 : 1;
}

bool folding_suggests_measurements(Folding folding) {
    enum { SMALLEST_PICTURE = 16, LONGEST_ROW = 255 };
    const int area = folding.shape.height * folding.shape.width;
    const bool one_line = folding.shape.height == 1 || folding.shape.width == 1;
    return area < SMALLEST_PICTURE || (one_line && area <= LONGEST_ROW);
}

void pixels_are_measurements(const Reading *reading, Pixels *pixels, Folding folding, size_t run_length) {
    if (!reading->for_training) /* a few test rows may well be alike */
        return;
    pixels->feature_count = shape_size(folding.shape);
    pixels->run_length = run_length;
    pixels->features = allocate(pixels->feature_count, sizeof(Feature));
    for (size_t column = 0; column < pixels->feature_count; column++)
        pixels->features[column] = (Feature){INFINITY, -INFINITY};
}

static void note_feature(Pixels *pixels, size_t position, double value) {
    Feature *feature = &pixels->features[position / pixels->run_length % pixels->feature_count];
    *feature = (Feature){fmin(feature->lowest, value), fmax(feature->highest, value)};
}

static bool check_features(const Reading *reading, const Pixels *pixels, Error *error) {
    const double span = span_of(reading, pixels);
    for (size_t column = 0; column < pixels->feature_count; column++) {
        const Feature feature = pixels->features[column];
        const double spread = feature.highest - feature.lowest;
        const bool constant = spread <= FLT_EPSILON * fabs(feature.highest);
        if (constant || 255 * spread >= FEWEST_LEVELS * span)
            continue;
        const char *name = json_string_value(json_array_get(reading->column_names, column));
        char which[80];
        if (name && name[0])
            snprintf(which, sizeof which, "the column '%.50s'", name);
        else
            snprintf(which, sizeof which, "number %zu of each row", column + 1);
        return bad_input(error,
                         "%s lies between %g and %g, and would be lost among 256 levels that span %g "
                         "(data_range). Scale each column of measurements to run from 0 to 1",
                         which, feature.lowest, feature.highest, span);
    }
    return true;
}

/* With no range given, white is 1 until a brighter value shows that it is 255. */
bool pixels_add(const Reading *reading, Pixels *pixels, const double *values, size_t count, Error *error) {
    const double black = reading->has_range ? reading->black : 0;
    const double white = reading->has_range ? reading->white : 255;
    const double slack = reading->has_range ? SLACK * (white - black) : SLACK;
    const double lowest = black - slack, highest = white + slack;
    long outside = 0, above_zero = 0, above_one = 0; /* counted with no branch, so that the loop is quick */
    for (size_t i = 0; i < count; i++) {
        outside += !((values[i] >= lowest) & (values[i] <= highest));
        above_zero += values[i] > 0;
        above_one += values[i] > 1 + SLACK;
    }
    for (size_t i = 0; outside; i++)
        if (!(values[i] >= lowest && values[i] <= highest))
            return isfinite(values[i])
                       ? bad_input(error, "a pixel is %g, outside %g to %g; %s", values[i], black, white,
                                   RANGE_HINT)
                       : bad_input(error, "a pixel is %s", isnan(values[i]) ? "NaN" : "infinite");
    if (!reading->has_range && above_one && !pixels->above_one)
        for (size_t i = 0; i < pixels->count; i++)
            pixels->bytes[i] = pixels->bytes[i] >= 128;
    pixels->above_zero |= above_zero > 0;
    pixels->above_one |= above_one > 0;
    const double span = span_of(reading, pixels);
    uint8_t *restrict out = pixels->bytes + pixels->count;
    for (size_t i = 0; i < count; i++)
        out[i] = (uint8_t)((values[i] - black) / span * 255 + 0.5);
    for (size_t i = 0; pixels->features && i < count; i++)
        note_feature(pixels, pixels->count + i, values[i]);
    pixels->count += count;
    return true;
}

/* As [channels, height, width]. */
static Fit fold_row(const Reading *reading, size_t count, size_t sizes[3]) {
    for (Fit fit = FIT_ASKED; fit > FIT_NONE && count > 0; fit--)
        for (sizes[0] = 1; sizes[0] <= 3; sizes[0] += 2) {
            const size_t side = (size_t)llround(sqrt((double)count / (double)sizes[0]));
            sizes[1] = fit == FIT_ASKED ? (size_t)reading->row_height : side;
            sizes[2] = fit == FIT_ASKED ? (size_t)reading->row_width : side;
            if (sizes[0] * sizes[1] * sizes[2] == count)
                return fit;
        }
    return FIT_NONE;
}

Fit folding_fit(const Reading *reading, size_t count) {
    return fold_row(reading, count, (size_t[3]){0});
}

static bool fold_flat(const Reading *reading, size_t count, size_t sizes[3], Error *error) {
    if (!fold_row(reading, count, sizes))
        return bad_input(error,
                         "a row of %zu numbers is no square image, even without a label or one-hot labels; "
                         "say data_size=HEIGHTxWIDTH",
                         count);
    return sizes[0] == 1 || reading->layout != LAYOUT_AUTO ||
           bad_input(error, "its rows are colour images; say data_layout=channels_first if all the red comes "
                            "first, or else data_layout=channels_last");
}

static bool find_channels(const Reading *reading, const size_t sizes[3], bool *last, Error *error) {
    const bool first = (sizes[0] == 1 || sizes[0] == 3) && reading->layout != LAYOUT_CHANNELS_LAST;
    *last = (sizes[2] == 1 || sizes[2] == 3) && reading->layout != LAYOUT_CHANNELS_FIRST;
    return first != *last ||
           bad_input(error, "images of %zux%zux%zu %s", sizes[0], sizes[1], sizes[2],
                     first ? "can be read two ways; say data_layout=channels_first or channels_last"
                           : "do not have 1 or 3 channels first or last, or where data_layout puts them");
}

bool folding_choose(const Reading *reading, int rank, const size_t *sizes, Folding *folding, Error *error) {
    size_t folded[3] = {1, 0, 0};
    bool last = reading->layout == LAYOUT_CHANNELS_LAST;
    if (rank < 1 || rank > 3)
        return bad_input(error, "an array of images has 2 to 4 axes, and this has %d", rank + 1);
    if (rank == 1 ? !fold_flat(reading, sizes[0], folded, error)
                  : rank == 3 && !find_channels(reading, sizes, &last, error))
        return false;
    if (rank == 3)
        folded[0] = sizes[last ? 2 : 0];
    if (rank > 1)
        memcpy(folded + 1, sizes + (rank == 3 && !last), 2 * sizeof *sizes);
    if (folded[1] > LONGEST_SIDE || folded[2] > LONGEST_SIDE)
        return bad_input(error, "its images are past the limit of %d for a side", LONGEST_SIDE);
    *folding = (Folding){{(int)folded[0], (int)folded[1], (int)folded[2]}, last && folded[0] > 1};
    return true;
}

bool pixels_finish(Reading *reading, const Pixels *pixels, Folding folding, Images *part, Error *error) {
    part->shape = folding.shape;
    part->count = (int)(pixels->count / shape_size(folding.shape));
    if (!check_features(reading, pixels, error))
        return false;
    if (folding.channels_last)
        images_reorder(part, (Steps){1, 3 * folding.shape.width, 3});
    if (reading->has_range || !pixels->above_zero)
        return true;
    *(pixels->above_one ? &reading->saw_bytes : &reading->saw_fractions) = true;
    if (!pixels->above_one)
        notice_add(reading->notice, "No pixel is above 1, so 1 is read as white (data_range).");
    return !reading->saw_fractions || !reading->saw_bytes ||
           bad_input(error, "one file's pixels go up to 1 and another's beyond; %s", RANGE_HINT);
}
