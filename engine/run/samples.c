#include "run/samples.h"

#include "base/memory.h"
#include "run/state.h"

bool run_draw_samples(Run *run, int count, float *out, Error *error) {
    if (!run->plan.generates)
        return bad_input(error, "rule %s has no way of its own to generate%s", run->learner.rule->name,
                         run->plan.classifies ? "; say generate = feedback or settle" : "");
    const size_t units = shape_size(run_shape(run, run->plan.layers));
    auto_free float *codes = allocate(count * units, sizeof(float));
    for (int n = 0; run->plan.classifies && n < count; n++)
        codes[n * units + n % label_count(run)] = 1;
    auto_free uint8_t *pixels = generate_images(run, codes, count, NULL);
    for (size_t i = 0; i < count * shape_size(run->plan.image); i++)
        out[i] = (float)pixels[i] / 255;
    return true;
}

typedef struct {
    const Run *run;
    const float *images;
    int *guesses;
    float *outputs;
} Classifying;

static void classify_slice(void *context, const Slice *slice) {
    const Classifying *job = context;
    const Run *run = job->run;
    const ImageSet *image_set = &run->subsets[SPLIT_TRAIN].image_set;
    const size_t size = shape_size(image_set->shape), area = size / image_set->shape.channels;
    Lane *lane = learner_lane(&run->learner, slice);
    float *inputs = run->buffers[slice->lane].values;
    for (size_t i = 0; i < slice->samples * size; i++) {
        const Standardising channel = image_set->channels[i / area % image_set->shape.channels];
        inputs[i] = (job->images[slice->first * size + i] - channel.mean) / channel.deviation;
    }
    tensor_write(slice, lane->image, inputs);
    feed_noise_keys(run, lane, SPLIT_COUNT, NULL);
    lane->known = NULL;
    lane->guesses = job->guesses + slice->first;
    learner_readout(lane);
    lane->guesses = NULL;
    tensor_read(slice, lane->y[lane->L], job->outputs + slice->first * shape_size(run_shape(run, lane->L)));
}

bool run_classify(Run *run, int count, const float *images, int *guesses, float *outputs, Error *error) {
    if (!run->plan.classifies)
        return bad_input(error, "rule %s does not classify", run->learner.rule->name);
    for_images(run, count, classify_slice, &(Classifying){run, images, guesses, outputs});
    return true;
}
