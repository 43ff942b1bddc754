/* Kernels that know of samples: their classes, masks, images and scores. */
#include "backend/cuda/kernels/common.cuh"

KERNEL(softmax_kernel, Rows) {
    if (thread_number() < job.rows)
        softmax((float *)job.out + thread_number() * job.width, job.width);
}

KERNEL(largest_kernel, Rows) {
    if (thread_number() < job.rows)
        ((int *)job.out)[thread_number()] = first_largest(job.in + thread_number() * job.width, job.width);
}

KERNEL(dot_kernel, Rows) {
    double sum = 0;
    for (int i = threadIdx.x; i < job.width; i += THREADS)
        sum += double(job.in[blockIdx.x * job.width + i]) * job.other[blockIdx.x * job.width + i];
    sum = block_sum(sum);
    if (threadIdx.x == 0)
        ((double *)job.out)[blockIdx.x] = sum;
}

KERNEL(mean_rows_kernel, Rows) {
    const int column = thread_number();
    double sum = 0;
    for (int row = 0; row < job.rows && column < job.width; row++)
        sum += job.in[row * job.width + column];
    for (int row = 0; row < job.rows && column < job.width; row++)
        ((float *)job.out)[row * job.width + column] = float(sum / job.rows);
}

KERNEL(mask_kernel, Masking) {
    produce<SEVERAL>(job.epilogue, [&](int at) {
        const Place p = place_in({job.epilogue.channels, 1, job.pixels}, at);
        return mask_value(job.keys[p.sample], p.channel * job.pixels + p.x, job.share);
    });
}

KERNEL(feed_kernel, Feeding) {
    produce<1>(job.epilogue, [&](int at) {
        const Shape shape = job.image_set.shape;
        Place p = place_in(shape, at);
        if (job.epilogue.channels != shape.channels) { /* a flat tensor is in the set's own order */
            const Place flat = place_in({shape.width, shape.channels, shape.height}, at);
            p = {flat.sample, flat.x, flat.channel, flat.y};
        }
        const Pick pick = job.picks[p.sample];
        const Shape stored = image_set_stored_shape(job.image_set);
        const uint8_t *channel =
            image_set_image(job.image_set, pick.image) + p.channel * stored.height * stored.width;
        const uint8_t pixel = pick.warp.moves ? warped(pick.warp, channel, stored.width, p.y, p.x)
                                              : channel[p.y * stored.width + p.x];
        return input_of(job.image_set.channels[p.channel], pixel);
    });
}

struct Compared {
    const Scoring &job;
    const uint8_t *pixels;
    const float *reconstruction; /* NULL for black */

    __device__ float image(Scale scale, int at) const {
        return rescaled(scale, float(pixels[at]) / 255);
    }
    __device__ float copy(Scale scale, int at) const {
        const Standardising channel =
            job.image_set.channels[at / (job.image_set.shape.height * job.image_set.shape.width)];
        return reconstruction ? rescaled(scale, intensity_of(channel, reconstruction[at])) : 0;
    }
};

INLINE float window_ssim(const Compared &pair, Scale scale, int corner) {
    float x = 0, y = 0, squares = 0, product = 0;
    for (int row = 0; row < SSIM_SIDE; row++)
        unrolled (int column = 0; column < SSIM_SIDE; column++) {
            const int at = corner + row * pair.job.image_set.shape.width + column;
            const float weight = pair.job.window[row] * pair.job.window[column];
            const float a = pair.image(scale, at), b = pair.copy(scale, at);
            x += weight * a;
            y += weight * b;
            squares += weight * (a * a + b * b);
            product += weight * (a * b);
        }
    return ssim_of(x, y, squares, product);
}

template <typename Function> INLINE float block_mean(int count, Function value) {
    double sum = 0;
    for (int i = threadIdx.x; i < count; i += THREADS)
        sum += value(i);
    return float(block_sum(sum) / count);
}

KERNEL(score_kernel, Scoring) {
    const Shape shape = job.image_set.shape;
    const Shape corners = {shape.width - SSIM_SIDE + 1, shape.channels, shape.height - SSIM_SIDE + 1};
    const int size = int(shape_size(shape)), number = int(blockIdx.x) - job.samples;
    const Compared pair = {job, image_set_image(job.image_set, job.picks[blockIdx.x % job.samples].image),
                           number < 0 ? nullptr : job.reconstructions + number * size};
    Score score = {};
    unrolled (int s = 0; s < SCALE_COUNT; s++) {
        const Scale scale = Scale(s);
        score.squared_error[s] = block_mean(size, [&](int at) {
            const float gap = pair.image(scale, at) - pair.copy(scale, at);
            return gap * gap;
        });
        if (pair.reconstruction && ssim_fits(shape))
            score.ssim[s] = block_mean(int(shape_size(corners)), [&](int i) {
                const Place p = place_in(corners, i); /* channel, row and column, under other names */
                return window_ssim(pair, scale, (p.y * shape.height + p.x) * shape.width + p.channel);
            });
    }
    const auto value = [&](int at) {
        return pair.reconstruction ? pair.copy(SCALE_PIXELS, at) : pair.image(SCALE_PIXELS, at);
    };
    score.mean = block_mean(size, value);
    score.mean_square = block_mean(size, [&](int at) { return value(at) * value(at); });
    score.mean_product = block_mean(size, [&](int at) { return value(at) * pair.image(SCALE_PIXELS, at); });
    if (threadIdx.x == 0)
        job.scores[blockIdx.x] = score;
}
