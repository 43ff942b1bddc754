/* What the network made of each image: its class, and its reconstructions. */
#include "cli/eval.h"

#include "base/cell.h"
#include "base/files.h"
#include "base/memory.h"
#include "cli/sheet.h"
#include "data/picture.h"

#include <stdlib.h>

enum { PRINTED_IMAGES = 50, SHEET_IMAGES = 16 };

static const char *text_at(const json_t *array, int index) {
    const char *text = json_string_value(json_array_get(array, index));
    return text ? text : "";
}

static void print_classes(const Evaluation *evaluation, const Run *run, const int *classes) {
    const json_t *names = evaluation->class_names, *paths = evaluation->data.test.paths;
    const int count = run_images(run, SPLIT_TEST);
    printf("%5s  %-12s%s\n", "image", "class", paths ? " file" : "");
    for (int i = 0; i < count && i < PRINTED_IMAGES; i++) {
        const int image = run_image_index(run, SPLIT_TEST, i);
        if (text_at(names, classes[i])[0])
            printf("%5d  %-12s %s\n", image + 1, text_at(names, classes[i]), text_at(paths, image));
        else
            printf("%5d  %-12d %s\n", image + 1, classes[i], text_at(paths, image));
    }
    if (count > PRINTED_IMAGES)
        printf("  ...  --out writes all %d to predictions.csv\n", count);
    putchar('\n');
}

static bool write_classes(const Evaluation *evaluation, Run *run, const int *labels, const int *classes,
                          const char *path, Error *error) {
    const int count = run_images(run, SPLIT_TEST), L = run_layers(run);
    const size_t outputs = shape_size(run_shape(run, L));
    auto_free float *scores = allocate(count * outputs, sizeof(float));
    AtomicFile file;
    if (!run_inspect(run, &(Inspection){SPLIT_TEST, count, .layer = L}, scores, error) ||
        !atomic_open(&file, path, error))
        return false;
    fputs("image,label,predicted,name,file", file.stream);
    for (size_t unit = 0; unit < outputs; unit++)
        fprintf(file.stream, ",score%zu", unit);
    fputc('\n', file.stream);
    for (int i = 0; i < count; i++) {
        const int image = run_image_index(run, SPLIT_TEST, i);
        fprintf(file.stream, "%d,", image + 1);
        if (evaluation->labelled)
            fprintf(file.stream, "%d", labels[i]);
        fprintf(file.stream, ",%d,", classes[i]);
        cell_write(file.stream, text_at(evaluation->class_names, classes[i]));
        fputc(',', file.stream);
        cell_write(file.stream, text_at(evaluation->data.test.paths, image));
        for (size_t unit = 0; unit < outputs; unit++)
            fprintf(file.stream, ",%.9g", scores[i * outputs + unit]);
        fputc('\n', file.stream);
    }
    return atomic_commit(&file, error);
}

bool evaluation_show_classes(const Evaluation *evaluation, Run *run, bool printed, const char *path,
                             Error *error) {
    const int count = run_images(run, SPLIT_TEST);
    int *labels = allocate(count, sizeof *labels), *classes = allocate(count, sizeof *classes);
    run_classes(run, SPLIT_TEST, count, labels, classes);
    if (printed)
        print_classes(evaluation, run, classes);
    const bool written = !path || write_classes(evaluation, run, labels, classes, path, error);
    free(labels);
    free(classes);
    return written;
}

bool evaluation_write_sheet(Run *run, int lowest, int highest, const char *path, Error *error) {
    const int count = run_images(run, SPLIT_TEST), rows = count < SHEET_IMAGES ? count : SHEET_IMAGES;
    const int columns = highest == 1 ? 1 : highest - lowest + 2;
    const size_t size = shape_size(run_shape(run, 1));
    uint8_t *pixels = allocate((size_t)columns * rows, size); /* [column, row] */
    const uint8_t **cells = allocate((size_t)rows * columns, sizeof *cells);
    bool written = true;
    for (int column = 0; written && column < columns; column++) {
        const Inspection inspection = {SPLIT_TEST, rows, .layer = column ? lowest + column - 1 : 1};
        written = run_reconstruct(run, &inspection, pixels + column * rows * size, error);
        for (int row = 0; row < rows; row++)
            cells[row * columns + column] = pixels + (column * rows + row) * size;
    }
    written = written && picture_write_sheet(path, run_shape(run, 1), cells, rows, columns, error);
    free(pixels);
    free(cells);
    return written;
}

bool evaluation_write_pictures(Run *run, int layer, const char *folder, Error *error) {
    const Shape shape = run_shape(run, 1);
    const int count = run_images(run, SPLIT_TEST);
    uint8_t *pixels = allocate(count, shape_size(shape));
    bool written = run_reconstruct(run, &(Inspection){SPLIT_TEST, count, .layer = layer}, pixels, error) &&
                   folder_create(folder, error);
    for (int i = 0; written && i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "%d.png", run_image_index(run, SPLIT_TEST, i) + 1);
        written = picture_write_png(path_join(folder, name).text,
                                    &(Picture){shape, pixels + i * shape_size(shape)}, error);
    }
    free(pixels);
    return written;
}

bool evaluation_write_generated(Run *run, const char *path, Error *error) {
    const Shape shape = run_shape(run, 1);
    const int outputs = run_shape(run, run_layers(run)).channels;
    const int count = outputs < SHEET_IMAGES ? outputs : SHEET_IMAGES;
    uint8_t *pixels = run_generate(run, count);
    const uint8_t *cells[SHEET_IMAGES];
    for (int label = 0; label < count; label++)
        cells[label] = pixels + label * shape_size(shape);
    const bool written = picture_write_sheet(path, shape, cells, 1, count, error);
    free(pixels);
    return written;
}
