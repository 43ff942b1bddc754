/* Images through the network and back: for a user's own, and for the files that figures are drawn from. */
#include "run/state.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_EXAMPLES = 10, MOST_LATENTS = 1000 };

typedef struct {
    const Run *run;
    const uint8_t *images;
    int *classes;
    int layer;
    uint8_t *reconstructions;
} Applying;

static void read_pixels(const Run *run, Lane *lane, const Tensor *image, uint8_t *all_pixels) {
    const size_t size = shape_size(run->data->shape);
    float *values = run->buffers[lane->slice.lane].values;
    read_intensities(run, lane, image, values);
    for (size_t i = 0; i < lane->slice.samples * size; i++)
        all_pixels[lane->slice.first * size + i] = (uint8_t)lrintf(255 * fminf(fmaxf(values[i], 0), 1));
}

static void apply_slice(void *context, const Slice *slice) {
    const Applying *job = context;
    const Run *run = job->run;
    const size_t size = shape_size(run->data->shape);
    Lane *lane = learner_lane(&run->learner, slice);
    memcpy(run->buffers[slice->lane].pixels, job->images + slice->first * size, slice->samples * size);
    feed_images(run, lane);
    learner_readout(lane);
    memcpy(job->classes + slice->first, lane->guesses, slice->samples * sizeof(int));
    if (job->reconstructions)
        read_pixels(run, lane, descend(lane, job->layer, lane->y[job->layer]), job->reconstructions);
}

bool run_apply(Run *run, const uint8_t *images, int count, int *classes, int layer, uint8_t *reconstructions,
               Error *error) {
    const int lowest = run->learner.reconstructs;
    if (reconstructions && !lowest)
        return bad_input(error, "rule %s does not reconstruct images", run->learner.rule->name);
    if (reconstructions && (layer < lowest || layer > run->plan.layers))
        return bad_input(error, "layer %d is out of range: this network reconstructs from layers %d to %d",
                         layer, lowest, run->plan.layers);
    Applying job = {run, images, classes, layer, reconstructions};
    for_images(run, count, apply_slice, &job);
    for (int n = 0; n < count; n++)
        if (classes[n] == NO_GUESS)
            return failure(error, "the network's output for image %d is not finite", n + 1);
    return true;
}

static void print_header(FILE *stream, const char *first_columns, Shape shape) {
    fprintf(stream, "%s,channels,height,width", first_columns);
    for (size_t i = 1; i <= shape_size(shape); i++)
        fprintf(stream, ",p%zu", i);
    fputc('\n', stream);
}

static void print_image(FILE *stream, Shape shape, const uint8_t *pixels) {
    fprintf(stream, ",%d,%d,%d", shape.channels, shape.height, shape.width);
    for (size_t i = 0; i < shape_size(shape); i++)
        fprintf(stream, ",%d", pixels[i]);
    fputc('\n', stream);
}

/* The first of each class among the first `among` test images. */
static int choose_examples(const Run *run, int among, int *positions) {
    const Subset *test = &run->subsets[SPLIT_TEST];
    int count = 0;
    for (int label = 0; label < run->data->classes && count < MOST_EXAMPLES; label++)
        for (int i = 0; i < among; i++)
            if (subset_label(test, i) == label) {
                positions[count++] = i;
                break;
            }
    return count;
}

static bool write_reconstructions(Run *run, Error *error) {
    const Shape shape = run->data->shape;
    int positions[MOST_EXAMPLES], classes[MOST_EXAMPLES];
    const int count = choose_examples(run, run->plan.test_images, positions), L = run->plan.layers;
    const size_t size = shape_size(shape), layer_size = count * size;
    uint8_t *pixels = allocate(L, layer_size); /* [layer - 1, example] */
    for (int n = 0; n < count; n++)
        corrupt_for_measuring(run, SPLIT_TEST, positions[n], pixels + n * size);
    bool written = true;
    for (int l = run->learner.reconstructs; written && l <= L; l++)
        written = run_apply(run, pixels, count, classes, l, pixels + (l - 1) * layer_size, error);
    AtomicFile file;
    if (written && (written = atomic_open(&file, run_file(run, "reconstructions.csv").text, error))) {
        print_header(file.stream, "image,label,layer", shape);
        for (int n = 0; n < count; n++)
            for (int l = 1; l <= L; l = l == 1 ? run->learner.reconstructs : l + 1) {
                fprintf(file.stream, "%d,%d,%d", positions[n] + 1,
                        subset_label(&run->subsets[SPLIT_TEST], positions[n]), l);
                print_image(file.stream, shape, pixels + (l - 1) * layer_size + n * size);
            }
        written = atomic_commit(&file, error);
    }
    free(pixels);
    return written;
}

typedef struct {
    const Run *run;
    float *codes; /* [image, unit]: activities of layer L */
    uint8_t *pixels;
} Coding;

static size_t code_size(const Run *run) {
    return run->learner.network.architecture.shapes[run->plan.layers].channels;
}

static void encode_slice(void *context, const Slice *slice) {
    const Coding *job = context;
    Lane *lane = learner_lane(&job->run->learner, slice);
    feed_measured(job->run, lane, SPLIT_TEST);
    learner_readout(lane);
    tensor_read(slice, lane->y[lane->L], job->codes + slice->first * code_size(job->run));
}

static void generate_slice(void *context, const Slice *slice) {
    const Coding *job = context;
    Lane *lane = learner_lane(&job->run->learner, slice);
    tensor_write(slice, lane->label, job->codes + slice->first * code_size(job->run));
    read_pixels(job->run, lane, job->run->learner.rule->generate(lane), job->pixels);
}

static bool write_generated(const Run *run, float *codes, int rows, int columns, Error *error) {
    const Shape shape = run->data->shape;
    AtomicFile file;
    if (!atomic_open(&file, run_file(run, "generated.csv").text, error))
        return false;
    Coding job = {run, codes, allocate((size_t)rows * columns, shape_size(shape))};
    for_images(run, rows * columns, generate_slice, &job);
    print_header(file.stream, "image,column,row", shape);
    for (int i = 0; i < rows * columns; i++) {
        fprintf(file.stream, "%d,%d,%d", i + 1, i % columns + 1, i / columns + 1);
        print_image(file.stream, shape, job.pixels + i * shape_size(shape));
    }
    free(job.pixels);
    return atomic_commit(&file, error);
}

/* One row, with an image for each class. */
static bool generate_from_labels(const Run *run, Error *error) {
    const int classes = run->data->classes < MOST_EXAMPLES ? run->data->classes : MOST_EXAMPLES;
    float *codes = allocate(classes * code_size(run), sizeof(float));
    for (int label = 0; label < classes; label++)
        codes[label * code_size(run) + label] = 1;
    const bool written = write_generated(run, codes, 1, classes, error);
    free(codes);
    return written;
}

/* Each row walks in a straight line from one class's example to the next one's. */
static bool generate_between(const Run *run, const float *latents, int count, Error *error) {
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
    const bool written = write_generated(run, codes, rows, STEPS, error);
    free(codes);
    return written;
}

static bool write_latents(const Run *run, Error *error) {
    const Subset *test = &run->subsets[SPLIT_TEST];
    const int count = test->count < MOST_LATENTS ? test->count : MOST_LATENTS;
    const size_t units = code_size(run);
    AtomicFile file;
    if (!atomic_open(&file, run_file(run, "latent.csv").text, error))
        return false;
    Coding job = {run, allocate(count * units, sizeof(float))};
    for_images(run, count, encode_slice, &job);
    fputs("image,label", file.stream);
    for (size_t unit = 1; unit <= units; unit++)
        fprintf(file.stream, ",z%zu", unit);
    for (int n = 0; n < count; n++) {
        fprintf(file.stream, "\n%d,%d", n + 1, subset_label(test, n));
        for (size_t unit = 0; unit < units; unit++)
            fprintf(file.stream, ",%.4g", job.codes[n * units + unit]);
    }
    fputc('\n', file.stream);
    const bool written = atomic_commit(&file, error) &&
                         (!run->learner.rule->generate || generate_between(run, job.codes, count, error));
    free(job.codes);
    return written;
}

bool pictures_write(Run *run, Error *error) {
    if (run->learner.reconstructs && !write_reconstructions(run, error))
        return false;
    if (!run->learner.classifies)
        return write_latents(run, error);
    return !run->learner.rule->generate || generate_from_labels(run, error);
}
