#include "trial.h"

#include "base/memory.h"

#include <stdlib.h>

float *record(Trial *trial, size_t size) {
    assert_true(trial->count < MOST_RECORDS);
    trial->sizes[trial->count] = size;
    return trial->records[trial->count++] = allocate(size, sizeof(float));
}

/* A dot product takes in the padding too, which must be zero. */
void record_tensor(Trial *trial, const Tensor *tensor, Shape shape) {
    const size_t size = shape_size(shape);
    float *values = record(trial, trial->slice.samples * size);
    double *squares = allocate(trial->slice.samples, sizeof(double));
    tensor_read(&trial->slice, tensor, values);
    tensor_dot(&trial->slice, tensor, tensor, squares);
    for (int n = 0; n < trial->slice.samples; n++, values += size)
        assert_true(fabs(squares[n] - dot(values, values, size)) <= 1e-10 * squares[n]);
    free(squares);
}

Tensor *poisoned_tensor(Trial *trial, Shape shape) {
    const Shape flat = {(int)tensor_footprint(trial->backend, shape), 1, 1};
    Tensor *storage = tensor_create(trial->backend, flat);
    tensor_map(&trial->slice, MAP_OFFSET, NAN, storage, storage);
    Tensor *view = tensor_view(trial->backend, storage, shape);
    if (shape.height * shape.width == 1)
        tensor_map(&trial->slice, MAP_OFFSET, NAN, view, view);
    return view;
}

Tensor *random_tensor(Trial *trial, Shape shape, double zero_share) {
    Tensor *tensor = poisoned_tensor(trial, shape);
    float *values = allocate(trial->slice.samples * shape_size(shape), sizeof(float));
    fill_random(&trial->random, values, trial->slice.samples * shape_size(shape), zero_share);
    tensor_write(&trial->slice, tensor, values);
    free(values);
    return tensor;
}

Weights *random_weights(Trial *trial, const WeightsSpec *spec) {
    Weights *weights = weights_create(trial->backend, spec);
    float *values = allocate(weights_count(spec), sizeof(float));
    fill_random(&trial->random, values, weights_count(spec), 0);
    weights_write(trial->backend, weights, 0, values);
    free(values);
    return weights;
}

Shape random_maps(Trial *trial, int most_channels) {
    const int channels = random_between(&trial->random, 1, most_channels * trial->growth);
    const int height = random_between(&trial->random, 1, 8 + 2 * trial->growth);
    return (Shape){channels, height, random_between(&trial->random, 1, 8 + 2 * trial->growth)};
}

/* One convolution in five is wide, on small maps. */
WeightsSpec random_spec(Trial *trial, WeightsKind kind) {
    Random *random = &trial->random;
    WeightsSpec spec = {kind,
                        random_maps(trial, kind == WEIGHTS_DENSE       ? 5
                                           : kind == WEIGHTS_DEPTHWISE ? 90
                                                                       : 24),
                        .learns = {true, true}};
    int outputs = random_between(random, 1, (kind == WEIGHTS_DENSE ? 280 : 40) * trial->growth);
    if (kind == WEIGHTS_CONVOLUTION && random_below(random, 5) == 0) {
        spec.below = (Shape){random_between(random, 120, 210), 3, 1 + spec.below.width % 3};
        outputs = random_between(random, 130, 150);
    }
    spec.kernel = (int[]){3, 3, 3, 1, 1, 5, 5, 7, 2, 4}[random_below(random, outputs < 130 ? 10 : 5)];
    spec.stride = (int[]){1, 1, 1, 1, 2, 3}[random_below(random, 6)];
    spec.reshaped = kind == WEIGHTS_CONVOLUTION && spec.stride == 1 && random_below(random, 3) == 0;
    spec.padding = random_below(random, 2) ? spec.kernel / 2 : random_below(random, spec.kernel);
    const int loss = spec.kernel - 2 * spec.padding;
    if (kind != WEIGHTS_DENSE && loss > 1) {
        spec.below.height += loss - 1;
        spec.below.width += loss - 1;
    }
    spec.above =
        (Shape){kind == WEIGHTS_DEPTHWISE ? spec.below.channels : outputs,
                (spec.below.height - loss) / spec.stride + 1, (spec.below.width - loss) / spec.stride + 1};
    if (kind == WEIGHTS_DENSE)
        spec.above = (Shape){random_below(random, 4) ? outputs : 1 + outputs % 16, 1, 1};
    return spec;
}

Pooling random_pooling(Trial *trial) {
    Random *random = &trial->random;
    const int side = (int[]){0, 2, 2, 3, 3, 5}[random_below(random, 6)];
    Pooling pooling = {{0}, .large = random_maps(trial, 40)};
    pooling.small = (Shape){pooling.large.channels, 1, 1};
    if (side == 0)
        return pooling;
    const int stride = random_below(random, 2) ? side : random_between(random, 1, 3);
    const int padding = random_below(random, 2) * (side / 2), spare = random_between(random, -1, 1);
    pooling.window = (Window){side, stride, padding};
    pooling.small = pooling.large;
    pooling.large.height =
        (pooling.small.height - 1) * stride + side - padding + (side - padding > 1 ? spare : 0);
    pooling.large.width = (pooling.small.width - 1) * stride + side - padding;
    return pooling;
}

bool run_trial(Trial *trial, const char *backend, const Scenario *scenario, int seed, int growth) {
    *trial = (Trial){random_stream(seed, RANDOM_TEST, 0, 0), growth};
    const int batch = seed == 0 ? 1 : random_between(&trial->random, 1, scenario->most_samples * growth);
    trial->backend =
        open_backend(backend, (Workload){batch, .whole_batches = true, .passes = seed % 2 * 100});
    if (!trial->backend)
        return false;
    trial->slice =
        (Slice){trial->backend, .samples = seed % 3 ? batch : random_between(&trial->random, 1, batch)};
    scenario->run(trial);
    backend_destroy(trial->backend);
    return true;
}

void forget(Trial *trial) {
    for (int i = 0; i < trial->count; i++)
        free(trial->records[i]);
}
