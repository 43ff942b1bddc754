/* Images through the network and back: for a user's own, and for the files that figures are drawn from. */
#include "run/state.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_EXAMPLES = 10 };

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
        read_pixels(run, lane, learner_reconstruct(lane, job->layer), job->reconstructions);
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
    backend_for_slices(run_backend(run), count, backend_facts(run_backend(run))->capacity, apply_slice, &job);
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

/* The first test image of each class. */
static int choose_examples(const Run *run, int *positions) {
    const Subset *test = &run->subsets[SPLIT_TEST];
    int count = 0;
    for (int label = 0; label < run->data->classes && count < MOST_EXAMPLES; label++)
        for (int i = 0; i < test->count; i++)
            if (subset_label(test, i) == label) {
                positions[count++] = i;
                break;
            }
    return count;
}

static bool write_reconstructions(Run *run, Error *error) {
    const Shape shape = run->data->shape;
    int positions[MOST_EXAMPLES], classes[MOST_EXAMPLES];
    const int count = choose_examples(run, positions), L = run->plan.layers;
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

bool pictures_write(Run *run, Error *error) {
    return !run->learner.reconstructs || write_reconstructions(run, error);
}
