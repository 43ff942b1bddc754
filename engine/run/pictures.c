/* The files that figures of single runs are drawn from. */
#include "run/state.h"

#include "base/memory.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_EXAMPLES = 10, MOST_LATENTS = 1000, MOST_FILTERS = 32, FILTERS_IN_A_ROW = 8 };

/* The rows of reconstructions.csv that come before layer 1. */
enum { ORIGINAL = -1, WITH_HOLES = 0 };

static bool open_table(AtomicFile *file, const char *prefix, const char *name, Error *error) {
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s%s.csv", prefix, name);
    return atomic_open(file, path, error);
}

static void print_header(FILE *stream, const char *first_columns, Shape shape) {
    fprintf(stream, "image,%s,channels,height,width", first_columns);
    for (size_t i = 1; i <= shape_size(shape); i++)
        fprintf(stream, ",p%zu", i);
    fputc('\n', stream);
}

static void print_image(FILE *stream, int image, int across, int down, Shape shape, const uint8_t *pixels) {
    fprintf(stream, "%d,%d,%d,%d,%d,%d", image, across, down, shape.channels, shape.height, shape.width);
    for (size_t i = 0; i < shape_size(shape); i++) {
        putc_unlocked(',', stream); /* fprintf would outlast a small run's training */
        for (int place = 100; place > 0; place /= 10)
            if (pixels[i] >= place || place == 1)
                putc_unlocked('0' + pixels[i] / place % 10, stream);
    }
    fputc('\n', stream);
}

static bool write_grid(const char *prefix, const char *name, Shape shape, const uint8_t *pixels, int count,
                       int columns, Error *error) {
    AtomicFile file;
    if (!open_table(&file, prefix, name, error))
        return false;
    print_header(file.stream, "column,row", shape);
    for (int i = 0; i < count; i++)
        print_image(file.stream, i + 1, i % columns + 1, i / columns + 1, shape,
                    pixels + i * shape_size(shape));
    return atomic_commit(&file, error);
}

/* The first of each class among the first `among` test images. */
static int choose_examples(const Run *run, int among, int *positions) {
    const Subset *test = &run->subsets[SPLIT_TEST];
    int count = 0;
    for (int label = 0; label < run->data->classes && count < MOST_EXAMPLES; label++)
        for (int i = 0; i < among; i++)
            if (subset_class(test, i) == label) {
                positions[count++] = i;
                break;
            }
    return count;
}

static bool has_row(const Run *run, int l) {
    if (l == ORIGINAL)
        return changes_images(run->settings);
    if (l == WITH_HOLES)
        return hides_pixels(run->settings) && !setting_is(run->settings, "fill", "zero");
    return l == 1 || (run->plan.reconstructs && l >= run->plan.reconstructs);
}

static bool write_reconstructions(Run *run, const char *prefix, Error *error) {
    const Subset *test = &run->subsets[SPLIT_TEST];
    const Shape shape = run->data->shape;
    int positions[MOST_EXAMPLES];
    const int count = choose_examples(run, test->count, positions), L = run->plan.layers;
    const size_t size = shape_size(shape), layer_size = count * size;
    uint8_t *rows = allocate(L + 1 - ORIGINAL, layer_size),
            *pixels = rows + layer_size; /* [layer, example] */
    for (int n = 0; n < count; n++) {
        memcpy(rows + n * size, subset_pixels(run, test, positions[n]), size);
        corrupt_for_measuring(run, SPLIT_TEST, positions[n], pixels + n * size, run->buffers[0].known);
    }
    bool written = true;
    for (int l = 1; written && l <= L; l++)
        written = !has_row(run, l) ||
                  run_reconstruct(run, &(Inspection){SPLIT_TEST, count, .layer = l, .positions = positions},
                                  pixels + l * layer_size, error);
    AtomicFile file;
    if (written && (written = open_table(&file, prefix, "reconstructions", error))) {
        print_header(file.stream, "label,layer", shape);
        for (int n = 0; n < count; n++)
            for (int l = ORIGINAL; l <= L; l++)
                if (has_row(run, l))
                    print_image(file.stream, test->indices[positions[n]] + 1,
                                subset_class(test, positions[n]), l, shape,
                                rows + (l - ORIGINAL) * layer_size + n * size);
        written = atomic_commit(&file, error);
    }
    free(rows);
    return written;
}

static size_t code_size(const Run *run) {
    return shape_size(run_shape(run, run->plan.layers));
}

/* Frees `codes`. Without them there is an image for each label. */
static bool write_generated(const Run *run, const char *prefix, float *codes, int count, int columns,
                            Error *error) {
    uint8_t *pixels = generate_images(run, codes, count, NULL);
    const bool written = write_grid(prefix, "generated", run->data->shape, pixels, count, columns, error);
    free(pixels);
    free(codes);
    return written;
}

/* Each row walks in a straight line from one class's example to the next one's. */
static bool generate_between(const Run *run, const char *prefix, const float *latents, int count,
                             Error *error) {
    enum { STEPS = 9 };
    int ends[MOST_EXAMPLES];
    const int rows = choose_examples(run, count, ends);
    const size_t units = code_size(run);
    float *codes = allocate((size_t)rows * STEPS * units, sizeof(float));
    for (int i = 0; i < rows * STEPS; i++) {
        const float *from = latents + ends[i / STEPS] * units,
                    *to = latents + ends[(i / STEPS + 1) % rows] * units;
        for (size_t unit = 0; unit < units; unit++)
            codes[i * units + unit] = from[unit] + (to[unit] - from[unit]) * (float)(i % STEPS) / (STEPS - 1);
    }
    return write_generated(run, prefix, codes, rows * STEPS, STEPS, error);
}

static bool write_latents(const Run *run, const char *prefix, const float *latents, int count, Error *error) {
    const Subset *test = &run->subsets[SPLIT_TEST];
    const size_t units = code_size(run);
    AtomicFile file;
    if (!open_table(&file, prefix, "latent", error))
        return false;
    fputs("image,label", file.stream);
    for (size_t unit = 1; unit <= units; unit++)
        fprintf(file.stream, ",z%zu", unit);
    for (int n = 0; n < count; n++) {
        fprintf(file.stream, "\n%d,%d", test->indices[n] + 1, subset_class(test, n));
        for (size_t unit = 0; unit < units; unit++)
            fprintf(file.stream, ",%.4g", latents[n * units + unit]);
    }
    fputc('\n', file.stream);
    return atomic_commit(&file, error);
}

static bool write_latent_space(Run *run, const char *prefix, Error *error) {
    const int count = run->plan.test_images < MOST_LATENTS ? run->plan.test_images : MOST_LATENTS;
    float *latents = allocate(count * code_size(run), sizeof(float));
    const bool written =
        run_inspect(run, &(Inspection){SPLIT_TEST, count, .layer = run->plan.layers}, latents, error) &&
        write_latents(run, prefix, latents, count, error) &&
        (!run->plan.generates || generate_between(run, prefix, latents, count, error));
    free(latents);
    return written;
}

bool pictures_write(Run *run, const char *prefix, Error *error) {
    if (run->plan.test_images == 0)
        return true;
    if ((run->plan.reconstructs || changes_images(run->settings)) &&
        !write_reconstructions(run, prefix, error))
        return false;
    if (!run->plan.classifies)
        return write_latent_space(run, prefix, error);
    const int labels = label_count(run) < MOST_EXAMPLES ? label_count(run) : MOST_EXAMPLES;
    return !run->plan.generates || write_generated(run, prefix, NULL, labels, labels, error);
}

static int ascending(const void *one, const void *other) {
    const long long a = *(const long long *)one, b = *(const long long *)other;
    return (a > b) - (a < b);
}

/* Equation 10's matrix. Cells are sorted and counted, since many classes would not fit in a square. */
bool confusion_write(Run *run, const char *prefix, Error *error) {
    Subset *test = &run->subsets[SPLIT_TEST];
    AtomicFile file;
    if (!run->plan.classifies || test->count == 0)
        return true;
    if (!open_table(&file, prefix, "confusion", error))
        return false;
    if (!test->guessed)
        run_classes(run, SPLIT_TEST, test->count, NULL, test->guesses);
    const long long outputs = (long long)code_size(run);
    long long *cells = allocate(test->count, sizeof *cells);
    for (int i = 0; i < test->count; i++)
        cells[i] = test->labels[i] * outputs + test->guesses[i];
    qsort(cells, test->count, sizeof *cells, ascending);
    fputs("label,predicted,count\n", file.stream);
    for (int first = 0, end = 0; first < test->count; first = end) {
        while (end < test->count && cells[end] == cells[first])
            end++;
        fprintf(file.stream, "%lld,%lld,%d\n", cells[first] / outputs, cells[first] % outputs, end - first);
    }
    free(cells);
    return atomic_commit(&file, error);
}

/* The first weights in the file. Each filter is scaled by its own largest weight, with 0 at mid-grey. */
bool filters_write(const Run *run, const char *prefix, Error *error) {
    ArrayFile weights = {0};
    run_export_weights(run, &weights);
    const NamedArray *first = &weights.arrays[0];
    const size_t size = first->count / first->sizes[0];
    const int count = first->sizes[0] < MOST_FILTERS ? (int)first->sizes[0] : MOST_FILTERS;
    const Shape shape = first->rank == 4
                            ? (Shape){(int)first->sizes[1], (int)first->sizes[2], (int)first->sizes[3]}
                        : size == shape_size(run->data->shape) ? run->data->shape
                                                               : (Shape){1, 1, (int)size};
    uint8_t *pixels = allocate(count, size);
    for (size_t start = 0; start < count * size; start += size) {
        float largest = FLT_MIN;
        for (size_t i = start; i < start + size; i++)
            largest = fmaxf(largest, fabsf(first->values[i]));
        for (size_t i = start; i < start + size; i++)
            pixels[i] = (uint8_t)(128 + lrintf(127 * (first->values[i] / largest)));
    }
    const bool written = write_grid(prefix, "filters", shape, pixels, count, FILTERS_IN_A_ROW, error);
    free(pixels);
    array_file_free(&weights);
    return written;
}
