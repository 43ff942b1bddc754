/* What the network made of each image: its class, and its reconstructions. */
#include "cli/eval.h"

#include "base/files.h"
#include "base/memory.h"
#include "data/picture.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

enum { PRINTED_IMAGES = 50, SHEET_IMAGES = 16 };

static const char *text_at(const json_t *array, int index) {
    const char *text = json_string_value(json_array_get(array, index));
    return text ? text : "";
}

void evaluation_print_classes(const Evaluation *evaluation, const int *classes, int count) {
    const json_t *names = evaluation->class_names, *paths = evaluation->data.test.paths;
    printf("%5s  %-12s%s\n", "image", "class", paths ? " file" : "");
    for (int i = 0; i < count && i < PRINTED_IMAGES; i++) {
        if (text_at(names, classes[i])[0])
            printf("%5d  %-12s %s\n", i + 1, text_at(names, classes[i]), text_at(paths, i));
        else
            printf("%5d  %-12d %s\n", i + 1, classes[i], text_at(paths, i));
    }
    if (count > PRINTED_IMAGES)
        printf("  ...  --out writes all %d to predictions.csv\n", count);
    putchar('\n');
}

static void write_text_cell(FILE *stream, const char *text) {
    fputc(',', stream);
    if (text[0])
        csv_fwrite(stream, text, strlen(text));
}

bool evaluation_write_classes(const Evaluation *evaluation, const int *classes, int count, const char *path,
                              Error *error) {
    const Images *images = &evaluation->data.test;
    AtomicFile file;
    if (!atomic_open(&file, path, error))
        return false;
    fputs("image,label,predicted,name,file\n", file.stream);
    for (int i = 0; i < count; i++) {
        fprintf(file.stream, "%d,", i + 1);
        if (evaluation->labelled)
            fprintf(file.stream, "%d", images->labels[i]);
        fprintf(file.stream, ",%d", classes[i]);
        write_text_cell(file.stream, text_at(evaluation->class_names, classes[i]));
        write_text_cell(file.stream, text_at(images->paths, i));
        fputc('\n', file.stream);
    }
    return atomic_commit(&file, error);
}

bool evaluation_write_sheet(const Evaluation *evaluation, Run *run, int count, int lowest, int highest,
                            const char *path, Error *error) {
    const Dataset *data = &evaluation->data;
    const int rows = count < SHEET_IMAGES ? count : SHEET_IMAGES, layers = highest - lowest + 1;
    const size_t size = shape_size(data->shape);
    uint8_t *pixels = allocate((size_t)layers * rows, size); /* [layer - lowest, image] */
    const uint8_t **cells = allocate((size_t)rows * (1 + layers), sizeof *cells);
    int classes[SHEET_IMAGES];
    bool written = true;
    for (int k = 0; written && k < layers; k++)
        written =
            run_apply(run, data->test.pixels, rows, classes, lowest + k, pixels + k * rows * size, error);
    for (int row = 0, cell = 0; row < rows; row++) {
        cells[cell++] = data->test.pixels + row * size;
        for (int k = 0; k < layers; k++)
            cells[cell++] = pixels + (k * rows + row) * size;
    }
    written = written && picture_write_sheet(path, data->shape, cells, rows, 1 + layers, error);
    free(pixels);
    free(cells);
    return written;
}

bool evaluation_write_pictures(const Evaluation *evaluation, Run *run, int count, int layer,
                               const char *folder, Error *error) {
    const Dataset *data = &evaluation->data;
    uint8_t *pixels = allocate(count, shape_size(data->shape));
    int *classes = allocate(count, sizeof *classes);
    bool written = run_apply(run, data->test.pixels, count, classes, layer, pixels, error) &&
                   folder_create(folder, error);
    for (int i = 0; written && i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "%d.png", i + 1);
        const Path path = path_join(folder, name);
        written = picture_write_png(path.text, &(Picture){data->shape, pixels + i * shape_size(data->shape)},
                                    error);
    }
    free(pixels);
    free(classes);
    return written;
}
