#include "data/core/reading.h"

#include "base/machine.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

static const char LAYOUTS[] = "auto channels_first channels_last", TRANSPOSES[] = "auto yes no",
                  COLOURS[] = "auto grey colour";

#define CONTENT .role = ROLE_CONTENT

static bool names_files(const char *value) {
    return value[0] && !words_have(KNOWN_SETS, value);
}

const Setting data_settings[] = {
    {"data", SETTING_TEXT, "mnist", "The path of your file or folder, or a known set: " KNOWN_SETS ".",
     CONTENT, .names_path = names_files, .label = "Data set",
     .value_labels = "mnist=MNIST; fashion=Fashion-MNIST; cifar10=CIFAR-10; cifar100=CIFAR-100; "
                     "tiny_imagenet=Tiny ImageNet"},
    {"data_seed", SETTING_INTEGER, "1",
     "The seed of the generated shapes, and of a test split that dbpc draws. The run's `seed` changes "
     "neither.",
     0, UINT32_MAX, CONTENT, .examples = "1; 2"},
    {"data_holdout", SETTING_REAL, "0.2",
     "The share of the images that is held out for testing, if the data has no test split.", 0.001, 0.999,
     CONTENT, .examples = "0.2; 0.4"},
    {"data_select", SETTING_TEXT, "",
     "Chooses among several sets in one folder. Give a word from the paths of the files to read, such as "
     "`balanced`.",
     CONTENT},
    {"data_label", SETTING_TEXT, "",
     "Where the label is. For a table, give a column's name, `first` or `last`. For a list of pictures with "
     "no header, give a column's number, from 1. For nested folders, give `first`, `last` or `both`. `none` "
     "trains without labels.",
     CONTENT, .traits = READS_FILES},
    {"data_size", SETTING_TEXT, "",
     "The size of the images, as HEIGHTxWIDTH. Flat rows are folded to this size, and other images are "
     "scaled to it.",
     CONTENT, .traits = READS_FILES},
    {"data_trim", SETTING_INTEGER, "0",
     "Cuts this many pixels from each side of every image. In training, `crop_shift` brings them back into "
     "view.",
     0, LONGEST_SIDE, CONTENT, .traits = READS_ANY_IMAGES, .examples = "0; 1"},
    {"data_colour", SETTING_CHOICE, "auto", "Converts the images to grey or to colour.", .choices = COLOURS,
     CONTENT, .traits = READS_ANY_IMAGES},
    {"data_layout", SETTING_CHOICE, "auto",
     "Where an array has its colour channels. Flat colour rows need this, and so do shapes such as [N, 3, "
     "32, 3].",
     .choices = LAYOUTS, CONTENT, .traits = READS_FILES},
    {"data_range", SETTING_TEXT, "",
     "The stored values of black and white, such as `-1,1`. Without it, they are 0 and 255, or 0 and 1 if no "
     "value is above 1.",
     CONTENT, .traits = READS_FILES},
    {"data_transpose", SETTING_CHOICE, "auto",
     "Swaps the rows and columns of each image. `auto` turns EMNIST upright, which torchvision does not do.",
     .choices = TRANSPOSES, CONTENT, .traits = READS_ANY_IMAGES},
    {"data_background", SETTING_CHOICE, "white", "The colour behind transparent pixels.",
     .choices = "white black", CONTENT, .traits = READS_FILES},
    {"data_invert", SETTING_FLAG, "false", "Swaps black and white, as dark ink on paper needs.", CONTENT,
     .traits = READS_ANY_IMAGES},
    {0},
};

/* Splits first, since strtod would read 0x5 as one number. */
static bool parse_pair(const char *text, const char *separator, double *first, double *second) {
    char copy[64], *rest = copy, more;
    snprintf(copy, sizeof copy, "%s", text);
    strsep(&rest, separator);
    return rest && sscanf(copy, "%lf%c", first, &more) == 1 && sscanf(rest, "%lf%c", second, &more) == 1 &&
           isfinite(*second - *first);
}

static bool is_side(double side) {
    return side >= 1 && side <= LONGEST_SIDE && side == floor(side);
}

bool reading_start(Reading *reading, const json_t *settings, Dataset *dataset, Error *error) {
    const char *size = setting_text(settings, "data_size"), *range = setting_text(settings, "data_range");
    const bool unlabelled = setting_is(settings, "data_label", "none");
    const int channels[] = {0, 1, 3};
    *reading = (Reading){
        .select = setting_text(settings, "data_select"),
        .label = unlabelled ? "" : setting_text(settings, "data_label"),
        .unlabelled = unlabelled,
        .wanted.channels = channels[setting_choice(settings, "data_colour", COLOURS)],
        .layout = (Layout)setting_choice(settings, "data_layout", LAYOUTS),
        .transpose = (Transpose)setting_choice(settings, "data_transpose", TRANSPOSES),
        .invert = setting_flag(settings, "data_invert"),
        .has_range = range[0],
        .black_background = setting_is(settings, "data_background", "black"),
        .notice = dataset->notice,
    };
    reading->room = reading->memory = machine_memory() / MEMORY_SHARE;
    double height = 0, width = 0;
    if (size[0] && !(parse_pair(size, "xX", &height, &width) && is_side(height) && is_side(width)))
        return bad_input(error, "data_size must be HEIGHTxWIDTH, such as 28x28, up to %d; not '%.100s'",
                         LONGEST_SIDE, size);
    reading->wanted.height = reading->row_height = (int)height;
    reading->wanted.width = reading->row_width = (int)width;
    if (range[0] &&
        !(parse_pair(range, ",", &reading->black, &reading->white) && reading->black < reading->white))
        return bad_input(error, "data_range must be BLACK,WHITE with the lower first; not '%.100s'", range);
    reading->class_ids = json_object();
    reading->spellings[0] = json_object(), reading->spellings[1] = json_object();
    return true;
}

void reading_end(Reading *reading) {
    json_decref(reading->class_ids);
    json_decref(reading->column_names);
    json_decref(reading->spellings[0]), json_decref(reading->spellings[1]);
}

void notice_add(char *notice, const char *format, ...) {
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
    if (bytes > (double)reading->room)
        return bad_input(error, "the images pass the limit of a third of the memory, %zu MB; see data_size",
                         reading->memory / 1000000);
    reading->room -= (size_t)bytes;
    return true;
}
