/* Images and labels on their way into the network, and images on their way out. */
#include "run/state.h"

#include "base/setting_lists.h"
#include "data/augment.h"

#include <string.h>

static ImageSet share_image_set(const Run *run, const uint8_t *pixels, int count, int trim) {
    ImageSet image_set = {pixels, run->data->shape, count, .trim = trim};
    for (int c = 0; c < image_set.shape.channels; c++)
        image_set.channels[c] = (Standardising){(float)setting_at(run->settings, "input_mean", 1, c + 1),
                                                (float)setting_at(run->settings, "input_std", 1, c + 1)};
    return image_set_share(run_backend(run), image_set);
}

bool feed_check(const json_t *settings, Shape image, Error *error) {
    static const char *const keys[] = {"input_mean", "input_std"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const size_t values = json_array_size(json_object_get(settings, keys[i]));
        if (values > 1 && values != (size_t)image.channels)
            return bad_input(error, "%s has a value for each of %zu channels, and the images have %d",
                             keys[i], values, image.channels);
    }
    if (setting_at(settings, "input_mean", 1, 1) > 1 && setting_at(settings, "input_std", 1, 1) > 1)
        return bad_input(error,
                         "input_mean and input_std are of intensities from 0 to 1; divide both by 255");
    const long long shift = setting_integer(settings, "crop_shift");
    return (shift < image.height && shift < image.width) ||
           bad_input(error, "crop_shift = %lld would move an image of %dx%d out of view", shift, image.height,
                     image.width);
}

void feed_share_images(Run *run) {
    const Dataset *data = run->data;
    const ImageSet train = share_image_set(run, data->train.pixels, data->train.count, 0);
    const ImageSet test = share_image_set(run, data->test.pixels, data->test.count, 0);
    for (Subset *subset = run->subsets; subset < run->subsets + SPLIT_COUNT; subset++)
        subset->image_set = subset->images == &data->test ? test : train;
    run->untrimmed =
        data->trim ? share_image_set(run, data->untrimmed, data->train.count, data->trim) : train;
}

void read_intensities(const Run *run, Lane *lane, const Tensor *image, float *values) {
    tensor_read(&lane->slice, image, values);
    image_set_to_intensities(&run->subsets[SPLIT_TRAIN].image_set, values, lane->slice.samples);
}

void feed_labels(const Run *run, Lane *lane, Split split, const int *positions) {
    if (!run->plan.classifies)
        return;
    const size_t units = shape_size(run_shape(run, run->plan.layers));
    float *labels = host_of(run, lane);
    memset(labels, 0, lane->slice.samples * units * sizeof(float));
    const Subset *subset = &run->subsets[split];
    for (int n = 0; n < lane->slice.samples; n++) {
        const int position = position_at(positions, lane->slice.first + n);
        if (!subset->labelled || subset->labelled[position])
            labels[n * units + subset->labels[position]] = 1;
    }
    tensor_write(&lane->slice, lane->label, labels);
}

Pick *pick_images(const Run *run, const Slice *slice, Split split, const int *positions) {
    Pick *picks = run->buffers[slice->lane].picks;
    for (int n = 0; n < slice->samples; n++)
        picks[n] = (Pick){run->subsets[split].indices[position_at(positions, slice->first + n)]};
    return picks;
}

void feed_training(const Run *run, Lane *lane, const int *positions, bool augmented) {
    const Slice *slice = &lane->slice;
    const uint64_t seed = setting_integer(run->settings, "seed"), epoch = run->learner.clock.epoch;
    const Augmentation augmentation = {setting_real(run->settings, "translate"),
                                       setting_real(run->settings, "rotate"),
                                       setting_flag(run->settings, "flip"),
                                       (int)setting_integer(run->settings, "crop_shift"), run->data->trim};
    Pick *picks = pick_images(run, slice, SPLIT_TRAIN, positions);
    for (int n = 0; n < slice->samples; n++) {
        Random random = random_stream(seed, RANDOM_AUGMENT, epoch, picks[n].image);
        if (augmented)
            picks[n].warp = augment_draw(&augmentation, &random, run->data->shape);
        lane->pass.keys[n] = random_stream(seed, RANDOM_DROPOUT, epoch, picks[n].image).state;
    }
    lane->known = NULL;
    tensor_feed(slice, lane->image, augmented ? &run->untrimmed : &run->subsets[SPLIT_TRAIN].image_set,
                picks);
    feed_labels(run, lane, SPLIT_TRAIN, positions);
}

bool hides_pixels(const json_t *settings) {
    return setting_real(settings, "missing") > 0 || setting_real(settings, "occlusion") > 0 ||
           !setting_is(settings, "hide", "none");
}

bool changes_images(const json_t *settings) {
    return hides_pixels(settings) || setting_real(settings, "noise") > 0;
}

/* A pixel goes missing in all its channels. Those missing at one share are missing at every larger one. */
static void hide_at_random(Random *random, double share, Shape shape, uint8_t *known) {
    const size_t area = (size_t)shape.height * shape.width;
    for (size_t i = 0; i < area; i++)
        if (random_uniform(random, 0, 1) < share)
            for (int channel = 0; channel < shape.channels; channel++)
                known[channel * area + i] = 0;
}

static void hide_half(const json_t *settings, Shape shape, uint8_t *known) {
    enum { NONE, LOWER, UPPER, LEFT, RIGHT };
    const int half = setting_choice(settings, "hide", HALF_NAMES);
    for (size_t i = 0; half != NONE && i < shape_size(shape); i++) {
        const bool low = (int)(i / shape.width % shape.height) >= shape.height / 2;
        const bool right = (int)(i % shape.width) >= shape.width / 2;
        const bool hidden[] = {[LOWER] = low, [UPPER] = !low, [LEFT] = !right, [RIGHT] = right};
        known[i] &= !hidden[half];
    }
}

/* The draws depend on the seed and the image's place alone, so every method meets the same holes. */
void corrupt_for_measuring(const Run *run, Split split, int position, uint8_t *pixels, uint8_t *known) {
    const Shape shape = run->data->shape;
    const uint64_t seed = setting_integer(run->settings, "seed");
    const double occlusion = setting_real(run->settings, "occlusion");
    Random random = random_stream(seed, RANDOM_CORRUPT, split, position), same_draws = random;
    corrupt_image(&(Corruption){setting_real(run->settings, "noise"), occlusion}, &random, shape,
                  subset_pixels(run, &run->subsets[split], position), pixels);
    if (!hides_pixels(run->settings))
        return;
    corrupt_image(&(Corruption){0, occlusion}, &same_draws, shape, memset(known, 1, shape_size(shape)),
                  known);
    random = random_stream(seed, RANDOM_MISSING, split, position);
    hide_at_random(&random, setting_real(run->settings, "missing"), shape, known);
    hide_half(run->settings, shape, known);
    for (size_t i = 0; i < shape_size(shape); i++)
        pixels[i] *= known[i];
}

/* The mean of the known pixels within reach, weighted by the inverse fourth power of distance; or black. */
static uint8_t from_neighbours(Shape shape, const uint8_t *plane, const uint8_t *known, int row, int column) {
    enum { REACH = 3 };
    float sum = 0, weights = 0;
    for (int y = row > REACH ? row - REACH : 0; y <= row + REACH && y < shape.height; y++)
        for (int x = column > REACH ? column - REACH : 0; x <= column + REACH && x < shape.width; x++) {
            const int square = (y - row) * (y - row) + (x - column) * (x - column);
            const float weight = square ? (float)known[y * shape.width + x] / (float)(square * square) : 0;
            sum += weight * (float)plane[y * shape.width + x];
            weights += weight;
        }
    return weights > 0 ? (uint8_t)lrintf(sum / weights) : 0;
}

/* The two ways that need no network. */
void fill_holes(const Run *run, uint8_t *pixels, const uint8_t *known) {
    const Shape shape = run->data->shape;
    if (!hides_pixels(run->settings) ||
        (!run->mean_image && !setting_is(run->settings, "fill", "neighbours")))
        return;
    for (size_t plane = 0, i = 0; i < shape_size(shape); plane = i)
        for (int row = 0; row < shape.height; row++)
            for (int column = 0; column < shape.width; column++, i++)
                if (!known[i])
                    pixels[i] = run->mean_image
                                    ? run->mean_image[i]
                                    : from_neighbours(shape, pixels + plane, known + plane, row, column);
}

void feed_noise_keys(const Run *run, Lane *lane, Split split, const int *positions) {
    const uint64_t seed = setting_integer(run->settings, "seed"), no_epoch = UINT64_MAX - split;
    for (int n = 0; n < lane->slice.samples; n++)
        lane->pass.keys[n] =
            random_stream(seed, RANDOM_DROPOUT, no_epoch, position_at(positions, lane->slice.first + n))
                .state;
}

static void feed_known(const Run *run, Lane *lane) {
    const Buffers *buffers = &run->buffers[lane->slice.lane];
    for (size_t i = 0; i < lane->slice.samples * shape_size(run->data->shape); i++)
        buffers->values[i] = buffers->known[i];
    tensor_write(&lane->slice, buffers->mask, buffers->values);
    lane->known = buffers->mask;
}

void feed_measured(const Run *run, Lane *lane, Split split, const int *positions) {
    if (split != SPLIT_TRAIN) {
        feed_cues(run, lane, split, positions);
        return;
    }
    feed_training(run, lane, positions, false);
    feed_noise_keys(run, lane, split, positions); /* which are the same in every epoch, and in `eval` */
}

void feed_cues(const Run *run, Lane *lane, Split split, const int *positions) {
    const Slice *slice = &lane->slice;
    const ImageSet image_set = run->subsets[split].image_set;
    feed_noise_keys(run, lane, split, positions);
    lane->known = NULL;
    if (!changes_images(run->settings)) {
        tensor_feed(slice, lane->image, &image_set, pick_images(run, slice, split, positions));
        return;
    }
    const Buffers *buffers = &run->buffers[slice->lane];
    const size_t size = shape_size(run->data->shape);
    for (int n = 0; n < slice->samples; n++) {
        uint8_t *pixels = buffers->pixels + n * size, *known = buffers->known + n * size;
        corrupt_for_measuring(run, split, position_at(positions, slice->first + n), pixels, known);
        fill_holes(run, pixels, known);
    }
    const size_t area = size / image_set.shape.channels;
    for (size_t plane = 0; plane < (size_t)slice->samples * image_set.shape.channels; plane++)
        for (size_t i = plane * area; i < (plane + 1) * area; i++)
            buffers->values[i] =
                input_of(image_set.channels[plane % image_set.shape.channels], buffers->pixels[i]);
    tensor_write(slice, lane->image, buffers->values);
    if (buffers->mask && hides_pixels(run->settings))
        feed_known(run, lane);
    if (setting_is(run->settings, "fill", "settle") && hides_pixels(run->settings))
        infer_holes(run, lane);
}
