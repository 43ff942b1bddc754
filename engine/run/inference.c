/* Images that the network infers: from a layer, from the pixels that are left, or from a label. */
#include "run/state.h"

#include "base/memory.h"

#include <float.h>
#include <stdlib.h>

bool settles_images(const json_t *settings) {
    return setting_is(settings, "reconstruct", "settle") || setting_is(settings, "fill", "settle") ||
           setting_is(settings, "generate", "settle");
}

bool rule_fills(const json_t *settings) {
    return setting_is(settings, "fill", "rule") && changes_images(settings);
}

/* A rule that reconstructs only from higher up has learnt no lower way back. */
static int mirror_of(const Learner *learner) {
    const int asked = (int)setting_integer(learner->settings, "fill_layer");
    return asked > learner->reconstructs ? asked : learner->reconstructs;
}

bool inference_check(const Learner *learner, Error *error) {
    const json_t *settings = learner->settings;
    const Architecture *architecture = &learner->network.architecture;
    const int mirror = mirror_of(learner);
    if (learner->own_forward && settles_images(settings))
        return bad_input(error, "settling needs the layers' own forward pass, and rule %s has another",
                         learner->rule->name);
    if (setting_is(settings, "fill", "rule") && !learner->fills)
        return bad_input(error, "fill = rule needs a readout that infers layer 1, and rule %s has none",
                         learner->rule->name);
    if (mirror > architecture->layers)
        return bad_input(error, "fill_layer = %d, but the last layer is %d", mirror, architecture->layers);
    for (int l = 1; setting_is(settings, "fill", "settle") && l < mirror; l++)
        if (architecture->links[l].obstacle)
            return bad_input(error,
                             "fill = settle needs a way down from layer %d, and there is none through '%s'",
                             mirror, architecture->nodes[architecture->links[l].obstacle].word);
    if (!setting_is(settings, "generate", "auto") && !learner->classifies)
        return bad_input(error, "generate needs a label, and rule %s has none", learner->rule->name);
    return !setting_is(settings, "generate", "feedback") || learner->reconstructs ||
           bad_input(error, "generate = feedback, but rule %s learns no way down; settle needs none",
                     learner->rule->name);
}

/* Settling descends an energy, so it needs true adjoints even where training made do without. */
static void for_slices(const Run *run, bool settling, int count, SliceFunction function, void *job) {
    bool *approximate = &run->learner.lanes->learner->network.wiring.v_carries_errors, before = *approximate;
    *approximate = before && !settling;
    backend_for_slices(run_backend(run), count, backend_facts(run_backend(run))->capacity, function, job);
    backend_collect(run_backend(run));
    *approximate = before;
}

void for_images(const Run *run, int count, SliceFunction function, void *job) {
    for_slices(run, settles_images(run->settings), count, function, job);
}

Settled *settled_at(const Run *run, const Lane *lane, int l) {
    return run->buffers[lane->slice.lane].settled + (size_t)l * backend_facts(run_backend(run))->capacity;
}

static Tensor *settle_for(const Run *run, Lane *lane, Settling settling, const Tensor *start, int l) {
    const ImageSet *image_set = &run->subsets[SPLIT_TRAIN].image_set;
    float black[MOST_IMAGE_CHANNELS], white[MOST_IMAGE_CHANNELS];
    for (int c = 0; c < image_set->shape.channels; c++) {
        black[c] = input_of(image_set->channels[c], 0);
        white[c] = input_of(image_set->channels[c], 255);
    }
    settling.black = black;
    settling.white = white;
    settling.channels = image_set->shape.channels;
    settling.limit = (int)setting_integer(run->settings, "settle_limit");
    settling.tolerance = setting_real(run->settings, "settle_tolerance");
    return settle(run->buffers[lane->slice.lane].settler, &settling, start, settled_at(run, lane, l));
}

/* The feedback pass, or else an image below every bound, which settling raises to black. */
static Tensor *first_guess(const Run *run, Lane *lane, int l, Tensor *activity) {
    if (run->learner.reconstructs && l >= run->learner.reconstructs)
        return descend(lane, l, activity);
    MIX(lane, lane->relay[1], UNGATED, {0});
    tensor_map(&lane->slice, MAP_OFFSET, -FLT_MAX, lane->relay[1], lane->relay[1]);
    return lane->relay[1];
}

void infer_holes(const Run *run, Lane *lane) {
    const Settling settling = {.mirror = mirror_of(&run->learner),
                               .known = run->buffers[lane->slice.lane].known};
    MIX(lane, lane->image, UNGATED, {1, settle_for(run, lane, settling, lane->image, 1)});
}

const Tensor *infer_from_layer(const Run *run, Lane *lane, int l) {
    if (l == 1)
        return rule_fills(run->settings) ? lane->y[1] : lane->image;
    if (!setting_is(run->settings, "reconstruct", "settle"))
        return descend(lane, l, lane->y[l]);
    if (run->learner.rule->readout && setting_is(run->settings, "readout", "forward"))
        forward(lane); /* the pass that settling inverts, which a rule's own may add to */
    return settle_for(run, lane, (Settling){l, .activity = lane->y[l]}, first_guess(run, lane, l, lane->y[l]),
                      l);
}

/* Countless images explain a label. A way down, if one was learnt, chooses among them. */
static const Tensor *infer_from_label(const Run *run, Lane *lane) {
    if (setting_is(run->settings, "generate", "auto"))
        return run->learner.rule->generate(lane);
    Tensor *start = first_guess(run, lane, lane->L, lane->label);
    const Settling settling = {lane->L, run->learner.reconstructs ? mirror_of(&run->learner) : 0,
                               lane->label};
    return setting_is(run->settings, "generate", "settle") ? settle_for(run, lane, settling, start, 0)
                                                           : start;
}

typedef struct {
    const Run *run;
    const float *codes;
    uint8_t *pixels;
    Settled *settled;
} Generating;

static void generate_slice(void *context, const Slice *slice) {
    const Generating *job = context;
    const Run *run = job->run;
    const size_t size = shape_size(run->data->shape);
    Lane *lane = learner_lane(&run->learner, slice);
    float *values = run->buffers[slice->lane].values;
    tensor_write(slice, lane->label, job->codes + slice->first * shape_size(run_shape(run, lane->L)));
    feed_noise_keys(run, lane, SPLIT_COUNT, NULL);
    lane->known = NULL;
    read_intensities(run, lane, infer_from_label(run, lane), values);
    for (size_t i = 0; i < slice->samples * size; i++)
        job->pixels[slice->first * size + i] = intensity_to_pixel(values[i]);
    if (job->settled)
        memcpy(job->settled + slice->first, settled_at(run, lane, 0), slice->samples * sizeof(Settled));
}

uint8_t *generate_images(const Run *run, const float *codes, int count, Settled *settled) {
    const size_t units = shape_size(run_shape(run, run->plan.layers));
    float *labels = codes ? NULL : allocate(count * units, sizeof(float));
    for (int label = 0; labels && label < count; label++)
        labels[label * units + label] = 1;
    Generating job = {run, codes ? codes : labels, allocate(count, shape_size(run->data->shape)), settled};
    for_slices(run, setting_is(run->settings, "generate", "settle"), count, generate_slice, &job);
    free(labels);
    return job.pixels;
}

uint8_t *run_generate(Run *run, int labels) {
    return generate_images(run, NULL, labels, NULL);
}
