/* dbpc data: what was understood of a data set, before any time is spent training on it. */
#include "base/files.h"
#include "base/memory.h"
#include "cli/command.h"
#include "cli/sheet.h"
#include "data/dataset.h"
#include "data/formats/formats.h"

#include <stdio.h>
#include <stdlib.h>

enum { LISTED_CLASSES = 100, LISTED_FILES = 10, SHEET_ROWS = 20, SHEET_COLUMNS = 16 };

static void print_classes(const Dataset *data) {
    int *train = images_by_class(&data->train, data->classes),
        *test = images_by_class(&data->test, data->classes);
    printf("\n%5s %9s %9s%s\n", "label", "train", "test", data->class_names ? "  name" : "");
    for (int label = 0, listed = 0; label < data->classes && listed <= LISTED_CLASSES; label++) {
        const char *name = json_string_value(json_array_get(data->class_names, label));
        if (train[label] + test[label] == 0)
            continue;
        if (listed++ == LISTED_CLASSES)
            puts("  ...");
        else
            printf("%5d %9d %9d%s%s\n", label, train[label], test[label], name ? "  " : "", name ? name : "");
    }
    free(train);
    free(test);
}

static void print_files(const char *heading, const json_t *paths) {
    for (size_t i = 0; i < json_array_size(paths) && i < LISTED_FILES; i++)
        printf("%-8s %s\n", heading, json_string_value(json_array_get(paths, i)));
    if (json_array_size(paths) > LISTED_FILES)
        printf("%-8s and %zu more\n", heading, json_array_size(paths) - LISTED_FILES);
}

static void print_description(const Dataset *data) {
    print_files("file", data->files);
    print_files("left out", data->left_out);
    printf("shape    %dx%d, %s\n", data->shape.height, data->shape.width,
           data->shape.channels == 1 ? "grey" : "colour");
    if (data->train.labels) {
        printf("train    %d images\ntest     %d images\n", data->train.count, data->test.count);
        if (data->unlabelled)
            puts("classes  none");
        else
            printf("classes  %d, so the last layer must be fc%d or wider\n", data->classes, data->classes);
        printf("hash     %s\n", data->hash.hex);
    } else {
        printf(
            "images   %d, with no labels: dbpc eval can classify them, and data_label=none trains on them\n",
            data->train.count + data->test.count);
    }
    if (data->notice[0])
        printf("notice   %s\n", data->notice);
    if (data->train.labels && !data->unlabelled)
        print_classes(data);
}

/* A row for each class, so that wrong labels show as well as wrong pixels. */
static bool write_sheet(const Dataset *data, const char *path, Error *error) {
    const Images *images = &data->train;
    const uint8_t *cells[SHEET_ROWS * SHEET_COLUMNS] = {0};
    const bool by_class = images->labels && !data->unlabelled;
    int rows = 0, *counts = images_by_class(images, data->classes);
    for (int label = 0; by_class && label < data->classes && rows != SHEET_ROWS; rows += counts[label++] != 0)
        for (int i = 0, column = 0; column < counts[label] && column < SHEET_COLUMNS; i++)
            if (images->labels[i] == label)
                cells[rows * SHEET_COLUMNS + column++] = images->pixels + i * shape_size(data->shape);
    free(counts);
    for (int i = 0; !by_class && i < images->count && i < (int)COUNT_OF(cells); i++) {
        cells[i] = images->pixels + i * shape_size(data->shape);
        rows = i / SHEET_COLUMNS + 1;
    }
    if (!picture_write_sheet(path, data->shape, cells, rows, SHEET_COLUMNS, error))
        return false;
    printf("\nContact sheet%s: %s\n", by_class ? ", a row for each class" : "", path);
    return true;
}

static bool show_data(const Arguments *arguments, Error *error) {
    if (json_object_get(arguments->settings, "data"))
        return bad_input(error, "name the data once: dbpc data PATH [key=value ...]");
    const char *sheet = argument_option(arguments, "sheet");
    if (sheet && path_exists(sheet) && form_of(sheet, NULL, &(Error){0}) != FORM_PICTURE)
        return bad_input(error, "%s is no contact sheet, so it stays; give --sheet another name", sheet);
    json_auto_t *given = json_copy(arguments->settings);
    json_object_set(given, "data", json_array_get(arguments->words, 0));
    json_auto_t *settings =
        settings_resolve((const Setting *const[]){data_settings, NULL}, given, arguments->places, error);
    Dataset data;
    if (!settings || !dataset_read(settings, NULL, &data, error))
        return false;
    /* Two splits are meant for training, so there it is a fault to have no labels. */
    const bool for_training =
        data.train.labels || data.test.count || setting_is(settings, "data_label", "none");
    bool shown = !for_training || dataset_complete(settings, &data, error);
    if (shown)
        print_description(&data);
    if (shown && !argument_option(arguments, "no-sheet"))
        shown = write_sheet(&data, sheet ? sheet : "dbpc-sheet.png", error);
    dataset_free(&data);
    return shown;
}

static const Option data_options[] = {{"sheet", "FILE", "where the contact sheet goes (dbpc-sheet.png)"},
                                      {"no-sheet", NULL, "write no file"},
                                      {0}};

const Command data_command = {.name = "data",
                              .usage = "PATH|NAME [key=value ...] [--sheet FILE | --no-sheet]",
                              .summary =
                                  "Show how a data set is read: counts, shape, classes and a contact sheet.",
                              .options = data_options,
                              .least_words = 1,
                              .most_words = 1,
                              .takes_settings = true,
                              .run = show_data};
