/* Feeding images to the network, and one batch of training. */
#include "run/state.h"

#include "data/augment.h"
#include "learn/optimizer.h"

#include <string.h>

enum { IMAGES_PER_TASK = 4 };

const uint8_t *subset_pixels(const Run *run, const Subset *subset, int position) {
    return subset->images->pixels + subset->indices[position] * shape_size(run->data->shape);
}

int subset_label(const Subset *subset, int position) {
    return subset->images->labels[subset->indices[position]];
}

static void standardise(const Run *run, const uint8_t *restrict pixels, size_t count,
                        float *restrict values) {
    const float mean = (float)setting_real(run->settings, "input_mean");
    const float deviation = (float)setting_real(run->settings, "input_std");
    for (size_t i = 0; i < count; i++)
        values[i] = ((float)pixels[i] / 255 - mean) / deviation;
}

void feed_images(const Run *run, Lane *lane) {
    const Buffers *buffers = &run->buffers[lane->slice.lane];
    standardise(run, buffers->pixels, lane->slice.samples * shape_size(run->data->shape), buffers->values);
    tensor_write(&lane->slice, lane->image, buffers->values);
}

static void feed_labels(const Run *run, Lane *lane, const int *labels) {
    const size_t units = run->learner.network.architecture.shapes[lane->L].channels;
    memset(lane->host, 0, lane->slice.samples * units * sizeof(float));
    for (int n = 0; n < lane->slice.samples; n++)
        lane->host[n * units + labels[n]] = 1;
    tensor_write(&lane->slice, lane->label, lane->host);
}

typedef struct {
    const Run *run;
    const Slice *slice;
    const int *positions;
    Augmentation augmentation;
} Feeding;

static void prepare_images(void *context, int task, int worker) {
    (void)worker;
    const Feeding *job = context;
    const Run *run = job->run;
    const Buffers *buffers = &run->buffers[job->slice->lane];
    const Subset *subset = &run->subsets[SPLIT_TRAIN];
    const size_t size = shape_size(run->data->shape);
    const uint64_t seed = setting_integer(run->settings, "seed");
    for (int n = task * IMAGES_PER_TASK; n < (task + 1) * IMAGES_PER_TASK && n < job->slice->samples; n++) {
        const int position = job->positions[n];
        Random random =
            random_stream(seed, RANDOM_AUGMENT, run->learner.clock.epoch, subset->indices[position]);
        augment_image(&job->augmentation, &random, run->data->shape, subset_pixels(run, subset, position),
                      buffers->pixels + n * size);
        standardise(run, buffers->pixels + n * size, size, buffers->values + n * size);
    }
}

void feed_training(const Run *run, Lane *lane, const int *positions, bool augmented) {
    const Slice *slice = &lane->slice;
    Feeding job = {run, slice, positions + slice->first, .augmentation = {0}};
    if (augmented)
        job.augmentation =
            (Augmentation){setting_real(run->settings, "translate"), setting_real(run->settings, "rotate"),
                           setting_flag(run->settings, "flip")};
    backend_for_tasks(slice->backend, (slice->samples + IMAGES_PER_TASK - 1) / IMAGES_PER_TASK,
                      prepare_images, &job);
    tensor_write(slice, lane->image, run->buffers[slice->lane].values);
    if (!run->learner.classifies)
        return;
    int *labels = run->buffers[slice->lane].labels;
    for (int n = 0; n < slice->samples; n++)
        labels[n] = subset_label(&run->subsets[SPLIT_TRAIN], job.positions[n]);
    feed_labels(run, lane, labels);
}

void train_shuffle(Run *run) {
    const int count = run->subsets[SPLIT_TRAIN].count;
    Random random =
        random_stream(setting_integer(run->settings, "seed"), RANDOM_SHUFFLE, run->epochs_done + 1, 0);
    if (setting_flag(run->settings, "shuffle"))
        random_order(&random, run->order, count);
    else
        for (int i = 0; i < count; i++)
            run->order[i] = i;
}

static const int *batch_positions(const Run *run) {
    return run->order + (size_t)run->tally.batches_done * run->batch;
}

static void train_slice(void *context, const Slice *slice) {
    const Run *run = context;
    Lane *lane = learner_lane(&run->learner, slice);
    feed_training(run, lane, batch_positions(run), true);
    run->learner.rule->step(lane);
    memcpy(run->guesses + slice->first, lane->guesses, slice->samples * sizeof(int));
}

bool train_batch(Run *run) {
    Learner *learner = &run->learner;
    const BackendFacts *facts = backend_facts(run_backend(run));
    const Subset *subset = &run->subsets[SPLIT_TRAIN];
    const int left = subset->count - run->tally.batches_done * run->batch;
    const int samples = left < run->batch ? left : run->batch;
    learner->clock.epoch = run->epochs_done + 1;
    learner->clock.batch = run->tally.batches_done + 1;
    for (int i = 0; i < facts->lanes; i++)
        learner->lanes[i].operations = 0;

    backend_for_slices(run_backend(run), samples, facts->train_slice, train_slice, run);
    if (!learner->updates_itself)
        optimizer_step(learner, samples);

    for (int i = 0; i < facts->lanes; i++)
        run->tally.operations += learner->lanes[i].operations;
    for (int n = 0; n < samples; n++) {
        if (run->guesses[n] == NO_GUESS)
            return false;
        run->tally.correct += run->guesses[n] == subset_label(subset, batch_positions(run)[n]);
    }
    run->tally.batches_done++;
    return true;
}
