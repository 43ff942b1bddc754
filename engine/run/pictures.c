/* The files that figures of single runs are drawn from. */
#include "run/measure.h"

#include "base/memory.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_EXAMPLES = 10, MOST_LATENTS = 1000, MOST_FILTERS = 32, FILTERS_IN_A_ROW = 8 };

/* The rows of reconstructions.csv that come before layer 1. */
enum { ORIGINAL = -1, WITH_HOLES = 0 };

enum { NO_LABEL = -1 };

/* latent.csv has fewer images where a code is so large that they would pass this. */
static const size_t MOST_LATENT_VALUES = 1 << 20;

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

static bool write_grid(const char *path, Shape shape, const uint8_t *pixels, int count, int columns,
                       Error *error) {
    AtomicFile file;
    if (!atomic_open(&file, path, error))
        return false;
    print_header(file.stream, "column,row", shape);
    for (int i = 0; i < count; i++)
        print_image(file.stream, i + 1, i % columns + 1, i / columns + 1, shape,
                    pixels + i * shape_size(shape));
    return atomic_commit(&file, error);
}

/* Among the first `among` images of a split: the first of each class, or the very first if there are no
 * classes. */
static int choose_examples(const Run *run, Split split, int among, int *positions) {
    int count = 0;
    for (; run->data->unlabelled && count < among && count < MOST_EXAMPLES; count++)
        positions[count] = count;
    for (int label = 0; !run->data->unlabelled && label < run->data->classes && count < MOST_EXAMPLES;
         label++)
        for (int i = 0; i < among; i++)
            if (subset_class(&run->subsets[split], i) == label) {
                positions[count++] = i;
                break;
            }
    return count;
}

static int label_shown(const Run *run, Split split, int position) {
    return run->data->unlabelled ? NO_LABEL : subset_class(&run->subsets[split], position);
}

static bool has_row(const Run *run, int l) {
    if (l == ORIGINAL)
        return changes_images(run->settings);
    if (l == WITH_HOLES)
        return infers_image(run->settings) && !setting_is(run->settings, "fill", "zero");
    return l == 1 || (run->plan.reconstructs && l >= run->plan.reconstructs);
}

static bool write_examples(Run *run, Split split, int among, const char *path, Error *error) {
    const Subset *subset = &run->subsets[split];
    const Shape shape = run->data->shape;
    int positions[MOST_EXAMPLES];
    const int count = choose_examples(run, split, among, positions), L = run->plan.layers;
    const size_t size = shape_size(shape), layer_size = count * size;
    uint8_t *rows = allocate(L + 1 - ORIGINAL, layer_size),
            *pixels = rows + layer_size; /* [layer, example] */
    for (int n = 0; n < count; n++) {
        memcpy(rows + n * size, subset_pixels(run, subset, positions[n]), size);
        corrupt_for_measuring(run, split, positions[n], pixels + n * size, run->buffers[0].known);
    }
    bool written = true;
    for (int l = 1; written && l <= L; l++)
        written = !has_row(run, l) ||
                  run_reconstruct(
                      run, &(Inspection){split, count, .layer = l, .positions = positions, .cued = true},
                      pixels + l * layer_size, error);
    AtomicFile file;
    if (written && (written = atomic_open(&file, path, error))) {
        print_header(file.stream, "label,layer", shape);
        for (int n = 0; n < count; n++)
            for (int l = ORIGINAL; l <= L; l++)
                if (has_row(run, l))
                    print_image(file.stream, subset->indices[positions[n]] + 1,
                                label_shown(run, split, positions[n]), l, shape,
                                rows + (l - ORIGINAL) * layer_size + n * size);
        written = atomic_commit(&file, error);
    }
    free(rows);
    return written;
}

bool reconstructions_write(Run *run, const char *path, Error *error) {
    return write_examples(run, SPLIT_TEST, run->plan.test_images, path, error);
}

bool recall_write(Run *run, const char *path, Error *error) {
    return write_examples(run, SPLIT_TRAIN, images_to_recall(run), path, error);
}

static size_t code_size(const Run *run) {
    return shape_size(run_shape(run, run->plan.layers));
}

/* Frees `codes`. Without them there is an image for each label. */
static bool write_generated(const Run *run, const char *path, float *codes, int count, int columns,
                            Error *error) {
    uint8_t *pixels = generate_images(run, codes, count, NULL);
    const bool written = write_grid(path, run->data->shape, pixels, count, columns, error);
    free(pixels);
    free(codes);
    return written;
}

/* Each row walks in a straight line from one class's example to the next one's. */
static bool generate_between(const Run *run, const char *path, const float *latents, int count,
                             Error *error) {
    enum { STEPS = 9 };
    int ends[MOST_EXAMPLES];
    const int rows = choose_examples(run, SPLIT_TEST, count, ends);
    const size_t units = code_size(run);
    float *codes = allocate((size_t)rows * STEPS * units, sizeof(float));
    for (int i = 0; i < rows * STEPS; i++) {
        const float *from = latents + ends[i / STEPS] * units,
                    *to = latents + ends[(i / STEPS + 1) % rows] * units;
        for (size_t unit = 0; unit < units; unit++)
            codes[i * units + unit] = from[unit] + (to[unit] - from[unit]) * (float)(i % STEPS) / (STEPS - 1);
    }
    return write_generated(run, path, codes, rows * STEPS, STEPS, error);
}

static bool write_latents(const Run *run, const char *path, const float *latents, int count, Error *error) {
    const Subset *test = &run->subsets[SPLIT_TEST];
    const size_t units = code_size(run);
    AtomicFile file;
    if (!atomic_open(&file, path, error))
        return false;
    fputs("image,label", file.stream);
    for (size_t unit = 1; unit <= units; unit++)
        fprintf(file.stream, ",z%zu", unit);
    for (int n = 0; n < count; n++) {
        fprintf(file.stream, "\n%d,%d", test->indices[n] + 1, label_shown(run, SPLIT_TEST, n));
        for (size_t unit = 0; unit < units; unit++)
            fprintf(file.stream, ",%.4g", latents[n * units + unit]);
    }
    fputc('\n', file.stream);
    return atomic_commit(&file, error);
}

static bool write_from_latents(Run *run, const char *path,
                               bool (*write)(const Run *, const char *, const float *, int, Error *),
                               Error *error) {
    const size_t room = MOST_LATENT_VALUES / code_size(run) + MOST_EXAMPLES;
    const int count = (int)fmin(fmin(run->plan.test_images, MOST_LATENTS), (double)room);
    float *latents = allocate(count * code_size(run), sizeof(float));
    const bool written =
        run_inspect(run, &(Inspection){SPLIT_TEST, count, .layer = run->plan.layers}, latents, error) &&
        write(run, path, latents, count, error);
    free(latents);
    return written;
}

bool latent_write(Run *run, const char *path, Error *error) {
    return write_from_latents(run, path, write_latents, error);
}

bool generated_write(Run *run, const char *path, Error *error) {
    if (!run->plan.classifies)
        return write_from_latents(run, path, generate_between, error);
    const int labels = label_count(run) < MOST_EXAMPLES ? label_count(run) : MOST_EXAMPLES;
    return write_generated(run, path, NULL, labels, labels, error);
}

static int ascending(const void *one, const void *other) {
    const long long a = *(const long long *)one, b = *(const long long *)other;
    return (a > b) - (a < b);
}

/* Equation 10's matrix. Cells are sorted and counted, since many classes would not fit in a square. */
bool confusion_write(Run *run, const char *path, Error *error) {
    Subset *test = &run->subsets[SPLIT_TEST];
    AtomicFile file;
    if (!atomic_open(&file, path, error))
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
bool filters_write(Run *run, const char *path, Error *error) {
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
    const bool written = write_grid(path, shape, pixels, count, FILTERS_IN_A_ROW, error);
    free(pixels);
    array_file_free(&weights);
    return written;
}
