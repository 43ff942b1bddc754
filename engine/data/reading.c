#include "data/reading.h"

#include "base/memory.h"
#include "data/limits.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char LAYOUTS[] = "auto channels_first channels_last", TRANSPOSES[] = "auto yes no",
                  COLOURS[] = "auto grey colour";

const Setting data_settings[] = {
    {"data", SETTING_TEXT, "mnist", "mnist, fashion, shapes1, shapes2, shapes_c, or a file or folder",
     .role = ROLE_CONTENT},
    {"data_seed", SETTING_INTEGER, "1", "seed of the generated shapes, and of a test split that dbpc makes",
     0, 4294967295., .role = ROLE_CONTENT},
    {"data_holdout", SETTING_REAL, "0.2",
     "the share of images held out for testing where the data has no test split", 0.001, 0.999,
     .role = ROLE_CONTENT},
    {"data_select", SETTING_TEXT, "", "in a folder of several sets, a word in the names of the files to read",
     .role = ROLE_CONTENT},
    {"data_label", SETTING_TEXT, "",
     "the label column of a CSV file: a name, first, last or none; for CIFAR-100, coarse",
     .role = ROLE_CONTENT},
    {"data_size", SETTING_TEXT, "", "HEIGHTxWIDTH: how flat rows fold, or the size to scale images to",
     .role = ROLE_CONTENT},
    {"data_colour", SETTING_CHOICE, "auto", "convert images to grey or to colour", .choices = COLOURS,
     .role = ROLE_CONTENT},
    {"data_layout", SETTING_CHOICE, "auto", "where an array or a flat row has its colour channels",
     .choices = LAYOUTS, .role = ROLE_CONTENT},
    {"data_range", SETTING_TEXT, "", "BLACK,WHITE: the values of black and white, if not 0,1 or 0,255",
     .role = ROLE_CONTENT},
    {"data_transpose", SETTING_CHOICE, "auto", "swap rows and columns; auto does so for EMNIST's files",
     .choices = TRANSPOSES, .role = ROLE_CONTENT},
    {"data_invert", SETTING_FLAG, "false", "swap black and white, for dark ink on paper",
     .role = ROLE_CONTENT},
    {0},
};

static bool parse_pair(const char *text, const char *separator, double *first, double *second) {
    char copy[64], *end;
    snprintf(copy, sizeof copy, "%s", text);
    char *middle = strpbrk(copy, separator);
    if (!middle || middle == copy)
        return false;
    *middle++ = '\0';
    *first = strtod(copy, &end);
    if (*end)
        return false;
    *second = strtod(middle, &end);
    return end != middle && !*end && isfinite(*second - *first);
}

static bool is_side(double side) {
    return side >= 1 && side <= LONGEST_SIDE && side == floor(side);
}

bool reading_start(Reading *reading, const json_t *settings, Error *error) {
    const char *size = setting_text(settings, "data_size"), *range = setting_text(settings, "data_range");
    const int channels[] = {0, 1, 3};
    *reading = (Reading){
        .select = setting_text(settings, "data_select"),
        .label = setting_text(settings, "data_label"),
        .wanted.channels = channels[setting_choice(settings, "data_colour", COLOURS)],
        .layout = (Layout)setting_choice(settings, "data_layout", LAYOUTS),
        .transpose = (Transpose)setting_choice(settings, "data_transpose", TRANSPOSES),
        .invert = setting_flag(settings, "data_invert"),
        .has_range = range[0],
        .room = memory_available() / MEMORY_SHARE,
    };
    double height = 0, width = 0;
    if (size[0] && !(parse_pair(size, "xX", &height, &width) && is_side(height) && is_side(width)))
        return bad_input(error,
                         "data_size must be HEIGHTxWIDTH, such as 28x28, with sides up to %d; not '%.100s'",
                         LONGEST_SIDE, size);
    reading->wanted.height = (int)height;
    reading->wanted.width = (int)width;
    if (range[0] &&
        !(parse_pair(range, ",", &reading->black, &reading->white) && reading->black < reading->white))
        return bad_input(
            error, "data_range must be BLACK,WHITE with the lower first, such as -1,1; not '%.100s'", range);
    reading->class_ids = json_object();
    return true;
}

void reading_end(Reading *reading) {
    json_decref(reading->class_ids);
}

void notice_add(char notice[DATASET_NOTICE_SIZE], const char *format, ...) {
    char sentence[DATASET_NOTICE_SIZE / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    const size_t length = strlen(notice);
    if (!strstr(notice, sentence))
        snprintf(notice + length, DATASET_NOTICE_SIZE - length, length ? " %s" : "%s", sentence);
}

bool reading_reserve(Reading *reading, double bytes, Error *error) {
    if (bytes > (double)reading->room) {
        const size_t limit = memory_available() / MEMORY_SHARE;
        return bad_input(error,
                         "the images need at least %.0f MB, and the limit is a third of the memory, %zu MB",
                         ceil((bytes + (double)(limit - reading->room)) / 1e6), limit / 1000000);
    }
    reading->room -= (size_t)bytes;
    return true;
}

static void *extend(void *block, size_t count, const void *more, size_t extra, size_t size) {
    char *longer = reallocate(block, count + extra, size);
    memcpy(longer + count * size, more, extra * size);
    return longer;
}

static bool can_append(const Part *part, const Part *more, Error *error) {
    if (!shape_equal(part->shape, more->shape))
        return bad_input(error, "its images differ in shape from those before it");
    return part->images.count <= MOST_IMAGES - more->images.count ||
           bad_input(error, "there are more than the limit of %d images", MOST_IMAGES);
}

bool part_append(Part *part, Part *more, Error *error) {
    Images *to = &part->images, *from = &more->images;
    if (!to->pixels) {
        *part = *more;
        *more = (Part){0};
        return true;
    }
    const bool fits = can_append(part, more, error);
    if (fits) {
        to->pixels = extend(to->pixels, to->count, from->pixels, from->count, shape_size(part->shape));
        to->labels = extend(to->labels, to->count, from->labels, from->count, sizeof(int));
        to->count += from->count;
    }
    part_free(more);
    return fits;
}

void part_free(Part *part) {
    free(part->images.pixels);
    free(part->images.labels);
    *part = (Part){0};
}
