/* Activities, predictions and reconstructions of chosen images. */
#include "run/state.h"

#include <math.h>

int run_layers(const Run *run) {
    return run->plan.layers;
}

Shape run_shape(const Run *run, int layer) {
    return layer == 1 ? run->plan.image : run->learner.network.architecture.shapes[layer];
}

int run_images(const Run *run, Split split) {
    return run->subsets[split].count;
}

bool run_has_labels(const Run *run) {
    return !run->data->unlabelled;
}

int run_image_index(const Run *run, Split split, int position) {
    return run->subsets[split].indices[position];
}

typedef struct {
    const Run *run;
    const Inspection *asked;
    float *values; /* one of these two */
    uint8_t *pixels;
} Inspecting;

static const Tensor *view_of(Lane *lane, View view, int l) {
    if (view == VIEW_ACTIVITY)
        return lane->y[l];
    Prediction prediction = {activation_at(lane->learner, l), lane->relay[l]};
    if (view == VIEW_FROM_ABOVE) {
        predict_down(lane, l, lane->y[l + 1], &prediction);
    } else {
        predict_up(lane, l - 1, lane->y[l - 1], &prediction);
    }
    return prediction.value;
}

static void inspect_slice(void *context, const Slice *slice) {
    const Inspecting *job = context;
    const Run *run = job->run;
    const Inspection *asked = job->asked;
    Lane *lane = learner_lane(&run->learner, slice);
    (asked->cued ? feed_cues : feed_measured)(run, lane, asked->split, asked->positions);
    if (asked->labelled) {
        feed_labels(run, lane, asked->split, asked->positions);
        run->learner.rule->infer(lane, NULL);
    } else {
        learner_readout(lane);
    }
    if (asked->view != VIEW_RECONSTRUCTION) {
        tensor_read(slice, view_of(lane, asked->view, asked->layer),
                    job->values + slice->first * shape_size(run_shape(run, asked->layer)));
        return;
    }
    const size_t size = shape_size(run->data->shape), first = slice->first * size;
    float *values = run->buffers[slice->lane].values;
    read_intensities(run, lane, infer_from_layer(run, lane, asked->layer), values);
    for (size_t i = 0; i < slice->samples * size; i++)
        if (job->pixels)
            job->pixels[first + i] = intensity_to_pixel(values[i]);
        else
            job->values[first + i] = fminf(fmaxf(values[i], 0), 1);
}

static bool check(const Run *run, const Inspection *asked, Error *error) {
    const char *rule = setting_text(run->settings, "rule");
    const int L = run->plan.layers, l = asked->layer, lowest = run->plan.reconstructs;
    if (asked->count < 0 || (!asked->positions && asked->count > run_images(run, asked->split)))
        return bad_input(error, "the %s split has %d images, not %d", split_names[asked->split],
                         run_images(run, asked->split), asked->count);
    if (asked->labelled && !run->learner.rule->infer)
        return bad_input(error, "rule %s does not show its inference with the label clamped", rule);
    if (asked->view == VIEW_RECONSTRUCTION && l != 1 && !lowest)
        return bad_input(error, "rule %s does not reconstruct images", rule);
    if (asked->view == VIEW_RECONSTRUCTION && l != 1 && (l < lowest || l > L))
        return bad_input(error, "layer %d is out of range: this network reconstructs from layers %d to %d", l,
                         lowest, L);
    if (l < 1 || l > L)
        return bad_input(error, "layer %d is out of range: this network has layers 1 to %d", l, L);
    if (asked->view == VIEW_FROM_BELOW && run->learner.own_forward)
        return bad_input(error, "rule %s has a forward pass of its own, which shows no predictions", rule);
    if (asked->view == VIEW_FROM_ABOVE && !run->learner.reconstructs)
        return bad_input(error, "rule %s makes no predictions from above", rule);
    if ((asked->view == VIEW_FROM_BELOW && l == 1) || (asked->view == VIEW_FROM_ABOVE && l == L))
        return bad_input(error, "there is no layer %s layer %d to predict it", l == 1 ? "below" : "above", l);
    return true;
}

static bool inspect(Inspecting job, Error *error) {
    if (!check(job.run, job.asked, error))
        return false;
    if (job.asked->count > 0)
        for_images(job.run, job.asked->count, inspect_slice, &job);
    return true;
}

bool run_inspect(Run *run, const Inspection *inspection, float *out, Error *error) {
    return inspect((Inspecting){run, inspection, .values = out}, error);
}

bool run_reconstruct(Run *run, const Inspection *inspection, uint8_t *pixels, Error *error) {
    Inspection asked = *inspection;
    asked.view = VIEW_RECONSTRUCTION;
    return inspect((Inspecting){run, &asked, .pixels = pixels}, error);
}
