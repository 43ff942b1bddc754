/* Between them, these use every operation of the back end. */
#include "trial.h"

#include "backend/images.h"
#include "base/memory.h"

#include <stdlib.h>

static Weights *random_channels(Trial *trial, Shape shape) {
    return random_weights(trial, &(WeightsSpec){WEIGHTS_CHANNELS, .above = shape, .learns = {true}});
}

static Gate random_gate(Trial *trial, Shape shape) {
    const int choice = random_below(&trial->random, 5);
    Tensor *factors = random_tensor(trial, shape, 0.2);
    tensor_mix(&trial->slice, factors, (Gate){0}, &(Term){5, factors}, 1);
    return (Gate){choice == 1 || choice == 2 ? factors : NULL, choice == 3 ? factors : NULL, choice == 2};
}

/* Sets `out` to a tensor for the result. The activations are those that never squash it, which would magnify
 * rounding. */
static Epilogue random_finish(Trial *trial, Shape shape, Tensor **out) {
    const int choice = random_below(&trial->random, 4);
    *out = choice == 1 ? random_tensor(trial, shape, 0) : poisoned_tensor(trial, shape);
    if (choice == 0)
        return PLAIN;
    Epilogue epilogue = {.plus = choice == 1 ? *out : choice == 2 ? random_tensor(trial, shape, 0) : NULL};
    epilogue.bias = random_below(&trial->random, 2) ? random_channels(trial, shape) : NULL;
    epilogue.activation = (Activation[]){ACTIVATION_LINEAR, ACTIVATION_RELU, ACTIVATION_GELU,
                                         ACTIVATION_LEAKY}[random_below(&trial->random, 4)];
    epilogue.gate = random_gate(trial, shape);
    return epilogue;
}

static void record_gradient(Trial *trial, Weights *weights, Route route, size_t count) {
    weights_take_gradient(trial->backend, weights, route, trial->slice.samples, record(trial, count));
}

static void products(Trial *trial, WeightsSpec spec) {
    spec.turns = 2;
    Weights *weights = random_weights(trial, &spec);
    Tensor *below = random_tensor(trial, spec.below, 0.3), *out;
    Tensor *above = random_tensor(trial, spec.above, random_below(&trial->random, 2) ? 0.7 : 0);
    for (Route route = 0; route < ROUTE_COUNT; route++) {
        const bool rises = route == ROUTE_UP || route == ROUTE_DOWN_ADJOINT;
        const Epilogue epilogue = random_finish(trial, rises ? spec.above : spec.below, &out);
        weights_map(&trial->slice, weights, route, rises ? below : above, out, epilogue);
        record_tensor(trial, out, rises ? spec.above : spec.below);
    }
    weights_add_gradient(&trial->slice, weights, ROUTE_UP, below, above, 0.5F);
    weights_add_gradient(&trial->slice, weights, ROUTE_DOWN, above, below, -2);
    weights_add_gradient(&trial->slice, weights, ROUTE_UP, below, random_tensor(trial, spec.above, 0.5), 1);
    for (int take = 0; take < 2 * DIRECTIONS; take++) /* the second time, they are zero */
        record_gradient(trial, weights, take % DIRECTIONS, weights_count(&spec));
}

static void dense(Trial *trial) {
    products(trial, random_spec(trial, WEIGHTS_DENSE));
}

/* Such weights may be laid out in another way. */
static void dense_from_image(Trial *trial) {
    const WeightsSpec spec = {WEIGHTS_DENSE,
                              {random_between(&trial->random, 1, 150), 1, 1},
                              {random_between(&trial->random, 50, 150), 1, 1},
                              .learns = {true},
                              .moments = 1,
                              .reads_image = true};
    Weights *weights = random_weights(trial, &spec);
    Tensor *below = random_tensor(trial, spec.below, 0.8), *above, *back;
    const Epilogue up = random_finish(trial, spec.above, &above),
                   down = random_finish(trial, spec.below, &back);
    weights_map(&trial->slice, weights, ROUTE_UP, below, above, up);
    weights_map(&trial->slice, weights, ROUTE_UP_ADJOINT, above, back, down);
    record_tensor(trial, above, spec.above);
    record_tensor(trial, back, spec.below);
    weights_add_gradient(&trial->slice, weights, ROUTE_UP, below, above, 0.5F);
    weights_update_all(trial->backend, &weights,
                       &(Update){UPDATE_SGD, trial->slice.samples, {1}, {0.1F}, .keep = 1, .clip = INFINITY},
                       1);
    for (int part = 0; part <= spec.moments; part++)
        weights_read(trial->backend, weights, part, record(trial, weights_count(&spec)));
}

static void convolution(Trial *trial) {
    products(trial, random_spec(trial, WEIGHTS_CONVOLUTION));
}

/* These go by bands. Some have several strips of channels, or several panels. */
static void large_kernels(Trial *trial) {
    Random *random = &trial->random;
    const int kernel = random_between(random, 3, 10), padding = random_below(random, kernel / 2 + 1);
    const int kind = random_below(random, 4), loss = kernel - 2 * padding - 1;
    const Shape above = {random_between(random, 1, 20) + (kind == 0 ? 60 : 0),
                         random_between(random, 3, 5 * trial->growth),
                         random_between(random, 6, 8 * trial->growth)};
    const Shape below = {kind == 1 ? random_between(random, 12, 36) : random_between(random, 1, 6),
                         above.height + loss, above.width + loss};
    products(trial, (WeightsSpec){WEIGHTS_CONVOLUTION, below, above, kernel, .reshaped = kind == 2,
                                  .learns = {true, true}, .padding = padding});
}

static void depthwise(Trial *trial) {
    products(trial, random_spec(trial, WEIGHTS_DEPTHWISE));
}

static void updates(Trial *trial) {
    Random *random = &trial->random;
    WeightsSpec spec = random_spec(trial, random_below(random, 4));
    const bool regularised = random_below(random, 2), channels = spec.kind == WEIGHTS_CHANNELS;
    /* A large epsilon, or Adam would magnify the rounding in gradients near zero. */
    const Update update = {random_below(random, 3),
                           trial->slice.samples,
                           {0.1F, 0.3F},
                           {0.2F, 0.4F},
                           0.9F,
                           0.99F,
                           1.5F,
                           0.1F,
                           0.95F,
                           regularised ? 0.1F : 0,
                           regularised ? 1 : INFINITY};
    const int idle_route = random_below(random, 4);
    if (idle_route < DIRECTIONS)
        spec.learns[idle_route] = false;
    spec.moments = update.kind == UPDATE_SGD                               ? random_below(random, 2)
                   : update.kind == UPDATE_ADAM || idle_route < DIRECTIONS ? 2
                                                                           : 4;
    Weights *weights = random_weights(trial, &spec);
    Tensor *below = random_tensor(trial, channels ? spec.above : spec.below, 0.3),
           *above = random_tensor(trial, spec.above, 0.5);
    for (int step = 0; step < 2; step++) {
        if (spec.learns[ROUTE_UP])
            weights_add_gradient(&trial->slice, weights, ROUTE_UP, below, above, 1);
        if (spec.learns[ROUTE_DOWN] && step == 0)
            weights_add_gradient(&trial->slice, weights, ROUTE_DOWN, channels ? NULL : above, below, 1);
        weights_update_all(trial->backend, &weights, &update, 1);
    }
    for (int part = 0; part <= spec.moments; part++)
        weights_read(trial->backend, weights, part, record(trial, weights_count(&spec)));
    if (!channels)
        weights_map(&trial->slice, weights, ROUTE_DOWN, above, below, PLAIN); /* with the new weights */
    record_tensor(trial, below, channels ? spec.above : spec.below);
}

static void elementwise(Trial *trial) {
    const Slice *slice = &trial->slice;
    const Shape shape = random_maps(trial, 40);
    Tensor *a = random_tensor(trial, shape, 0.2), *b = random_tensor(trial, shape, 0), *out;
    for (Activation activation = 0; activation < ACTIVATION_COUNT; activation++) {
        Tensor *slope = poisoned_tensor(trial, shape);
        out = poisoned_tensor(trial, shape);
        tensor_mix(slice, out, (Gate){0}, &(Term){activation % 2 ? 4 : 20, a}, 1);
        tensor_finish(slice, out, out, (Epilogue){.activation = activation, .slope = slope});
        record_tensor(trial, out, shape);
        tensor_mix(slice, slope, (Gate){0}, (Term[]){{1, slope}, {1, b}}, 2); /* tiny slopes need a scale */
        record_tensor(trial, slope, shape);
    }
    tensor_mix(slice, out, random_gate(trial, shape), (Term[]){{2, a, b}, {0, a}, {3, NULL}, {-1, out}}, 4);
    record_tensor(trial, out, shape);
    const Epilogue epilogue = random_finish(trial, shape, &out);
    tensor_finish(slice, a, out, epilogue);
    weights_scale(slice, random_channels(trial, shape), out, out);
    record_tensor(trial, out, shape);

    const Shape joined = {2 * shape.channels - 1, shape.height, shape.width};
    out = poisoned_tensor(trial, joined);
    tensor_copy_channels(slice, b, 1, out, shape.channels, shape.channels - 1);
    tensor_copy_channels(slice, a, 0, out, 0, shape.channels);
    record_tensor(trial, out, joined);
}

static void by_sample(Trial *trial) {
    const Slice *slice = &trial->slice;
    const Shape shape = random_maps(trial, 20);
    Tensor *in = random_tensor(trial, shape, 0.2), *positive = poisoned_tensor(trial, shape), *out[3];
    tensor_map(slice, MAP_EXP, 0, in, positive);
    for (Map map = MAP_ABS; map < MAP_COUNT; map++) {
        out[0] = poisoned_tensor(trial, shape);
        const bool needs_positive =
            map == MAP_LOG || map == MAP_POWER || map == MAP_SQRT || map == MAP_RECIPROCAL;
        tensor_map(slice, map, -0.5F + (float)(map == MAP_CLIP), needs_positive ? positive : in, out[0]);
        record_tensor(trial, out[0], shape);
    }
    uint64_t *keys = allocate(slice->samples, sizeof *keys);
    for (int n = 0; n < slice->samples; n++)
        keys[n] = random_bits(&trial->random);
    for (size_t i = 0; i < COUNT_OF(out); i++)
        out[i] = poisoned_tensor(trial, shape);
    tensor_draw_mask(slice, out[0], 0.3F, keys);
    tensor_mean_samples(slice, in, out[1]);
    tensor_copy_samples(slice, in, 0, out[2]);
    for (size_t i = 0; i < COUNT_OF(out); i++)
        record_tensor(trial, out[i], shape);
    free(keys);

    const Tensor *flat = random_tensor(trial, (Shape){shape.channels, 1, 1}, 0.6);
    int *places = allocate(slice->samples, sizeof(int));
    tensor_largest(slice, flat, places);
    backend_collect(trial->backend);
    float *recorded = record(trial, slice->samples);
    for (int n = 0; n < slice->samples; n++)
        recorded[n] = (float)places[n];
    free(places);
}

static void across_units(Trial *trial) {
    const Slice *slice = &trial->slice;
    const Shape shape = random_maps(trial, 20), one = {1, 1, 1}, flat = {(int)shape_size(shape), 1, 1};
    Tensor *in = random_tensor(trial, shape, 0.5), *numbers = poisoned_tensor(trial, one), *out[6];
    Tensor *flattened = poisoned_tensor(trial, flat);
    uint64_t *keys = allocate(slice->samples, sizeof *keys);
    for (int n = 0; n < slice->samples; n++)
        keys[n] = random_bits(&trial->random);
    for (size_t i = 0; i < COUNT_OF(out); i++)
        out[i] = poisoned_tensor(trial, shape);
    tensor_sum_units(slice, in, numbers);
    tensor_spread(slice, numbers, out[0]);
    tensor_draw(slice, out[1], true, keys);
    tensor_draw(slice, out[2], false, keys);
    tensor_select(slice, in, out[0], out[1], out[3]);
    tensor_mark_largest(slice, in, out[4]);
    tensor_reshape(slice, in, flattened);
    tensor_reshape(slice, flattened, out[5]);
    record_tensor(trial, numbers, one);
    for (size_t i = 0; i < COUNT_OF(out); i++)
        record_tensor(trial, out[i], shape);
    record_tensor(trial, flattened, flat);
    record_tensor(trial, in, shape);
    for (int back = 2; back <= 3; back++) /* reshaping either way keeps the order */
        assert_memory_equal(trial->records[trial->count - back], trial->records[trial->count - 1],
                            trial->sizes[trial->count - 1] * sizeof(float));
    free(keys);
}

static Warp random_warp(Random *random, Shape shape) {
    enum { ONE = 1 << WARP_BITS };
    const int turn = random_between(random, -ONE / 4, ONE / 4);
    return (Warp){random_below(random, 3), -ONE,         ONE / 2, ONE, turn, -turn, ONE,
                  shape.width - 1,         shape.height, 1};
}

/* Each image is scored against itself, moved and brightened. */
static void images(Trial *trial) {
    enum { IMAGES = 7 };
    Random *random = &trial->random;
    const Slice *slice = &trial->slice;
    const Shape shape = {random_between(random, 1, 3), random_between(random, 9, 16),
                         random_between(random, 10, 20)};
    const Shape fed = random_below(random, 2) ? shape : (Shape){(int)shape_size(shape), 1, 1};
    uint8_t *pixels = allocate(IMAGES, shape_size(shape));
    for (size_t i = 0; i < IMAGES * shape_size(shape); i++)
        pixels[i] = (uint8_t)random_below(random, 200);
    const ImageSet image_set = image_set_share(
        trial->backend, (ImageSet){pixels, shape, IMAGES, {{0.3F, 0.4F}, {0.5F, 0.2F}, {0.1F, 0.3F}}});
    Pick *picks = allocate(slice->samples, sizeof *picks);
    for (int n = 0; n < slice->samples; n++) {
        picks[n].image = random_below(random, IMAGES);
        picks[n].warp = random_warp(random, shape);
    }
    ImageSet wider = image_set; /* the same bytes, as fewer images with margins */
    wider.trim = 1;
    Pick *crops = allocate(slice->samples, sizeof *crops);
    for (int n = 0; n < slice->samples; n++) {
        crops[n] = (Pick){picks[n].image / 2, picks[n].warp};
        crops[n].warp.moves = 1;
    }
    Tensor *tensor = poisoned_tensor(trial, fed);
    tensor_feed(slice, tensor, &wider, crops);
    record_tensor(trial, tensor, fed);
    free(crops);
    Scorer *scorer = scorer_create(trial->backend, shape, 2);
    tensor_feed(slice, tensor, &image_set, picks);
    record_tensor(trial, tensor, fed);
    scorer_add(slice, scorer, tensor);
    tensor_map(slice, MAP_OFFSET, 0.7F, tensor, tensor);
    scorer_add(slice, scorer, tensor);
    scorer_finish(slice, scorer, &image_set, picks,
                  (Score *)record(trial, 3 * slice->samples * sizeof(Score) / sizeof(float)));
    free(picks);
    free(pixels);
}

static void resampling(Trial *trial) {
    const Slice *slice = &trial->slice;
    const Pooling p = random_pooling(trial);
    Tensor *big = random_tensor(trial, p.large, 0.6), *little = random_tensor(trial, p.small, 0);
    for (int how = 0; how < 4; how++) {
        Tensor *big_out = poisoned_tensor(trial, p.large), *little_out = poisoned_tensor(trial, p.small);
        if (how == 0) {
            tensor_max_pool(slice, p.window, big, little_out);
            tensor_max_unpool(slice, p.window, big, little, big_out);
        } else if (how == 1) {
            tensor_mean_pool(slice, p.window, 2, big, little_out);
            tensor_mean_unpool(slice, p.window, 3, little, big_out);
        } else {
            tensor_shrink(slice, how == 2 ? STRETCH_NEAREST : STRETCH_BILINEAR, 2, big, little_out);
            tensor_stretch(slice, how == 2 ? STRETCH_NEAREST : STRETCH_BILINEAR, 0.5F, little, big_out);
        }
        record_tensor(trial, little_out, p.small);
        record_tensor(trial, big_out, p.large);
    }
}

/* The values lie far from zero, where a careless variance would cancel. */
static void normalisation(Trial *trial) {
    const Slice *slice = &trial->slice;
    const Shape shape = random_maps(trial, 80);
    Norm norm = {.epsilon = 0.01F};
    Weights **parts[] = {&norm.gain, &norm.shift, &norm.mean, &norm.variance};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        *parts[i] = i < 2 ? random_channels(trial, shape)
                          : weights_create(trial->backend, &(WeightsSpec){WEIGHTS_CHANNELS, .above = shape});
    Statistics *statistics = statistics_create(trial->backend, shape.channels);
    Tensor *in = random_tensor(trial, shape, 0), *out;
    tensor_map(slice, MAP_OFFSET, 20, in, in);
    norm_measure(slice, &norm, in, statistics);
    norm_track(slice, &norm, statistics, 0.9F);
    for (int recalled = 0; recalled < 2; recalled++) {
        const Epilogue epilogue = random_finish(trial, shape, &out);
        norm_apply(slice, &norm, statistics, in, out, epilogue);
        record_tensor(trial, out, shape);
        Tensor *error = random_tensor(trial, shape, 0.3);
        out = recalled ? error : poisoned_tensor(trial, shape);
        norm_adjoint(slice, &norm, statistics, in, error, out, -2);
        record_tensor(trial, out, shape);
        norm_recall(slice, &norm, statistics);
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (i < 2)
            record_gradient(trial, *parts[i], ROUTE_UP, shape.channels);
        else
            weights_read(trial->backend, *parts[i], 0, record(trial, shape.channels));
}

const Scenario scenarios[] = {
    {"dense", dense, 80, 16},
    {"dense from an image", dense_from_image, 300, 8},
    {"convolution", convolution, 4, 60},
    {"large kernels", large_kernels, 2, 14},
    {"depthwise", depthwise, 4, 15},
    {"updates", updates, 5, 40},
    {"elementwise", elementwise, 9, 8},
    {"by sample", by_sample, 5, 4},
    {"across units", across_units, 5, 6},
    {"images", images, 5, 8},
    {"resampling", resampling, 3, 25},
    {"normalisation", normalisation, 9, 12},
    {0},
};
