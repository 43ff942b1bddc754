/* Sums over all pixels, by channel, and what is made of them: small gradients and batch normalisation. */
#include "backend/cuda/kernels/common.cuh"

/* What multiplies a row of `a`. */
INLINE float factor(const Summing &job, int row, int channel) {
    const Sliding &s = job.sliding;
    if (s.kernel == 0)
        return job.b ? job.b[row * s.small.channels + channel] : 0;
    const Place p = place_in({1, s.small.height, s.small.width}, row);
    const int y = p.y * s.stride + int(blockIdx.z) / s.kernel - s.padding;
    const int x = p.x * s.stride + int(blockIdx.z) % s.kernel - s.padding;
    return is_inside(s.large, y, x) ? job.b[index_in(s.large, {p.sample, y, x, channel})] : 0;
}

/* The blocks are [tap, part, some channels]. */
KERNEL(sum_kernel, Summing) {
    __shared__ Sums by_thread[THREADS];
    const int channels = job.sliding.small.channels, lines = THREADS / job.width,
              line = threadIdx.x / job.width;
    const int channel = blockIdx.x * job.width + threadIdx.x % job.width;
    Sums sums = {0, 0};
    if (channel < channels && line < lines) {
#pragma unroll 4
        for (int row = blockIdx.y * lines + line; row < job.rows; row += gridDim.y * lines) {
            const double value = job.a[row * channels + channel];
            sums.plain += value;
            sums.weighted += value * factor(job, row, channel);
        }
    }
    by_thread[threadIdx.x] = sums;
    __syncthreads();
    if (channel >= channels || line > 0)
        return;
    for (int other = 1; other < lines; other++) {
        sums.plain += by_thread[other * job.width + threadIdx.x].plain;
        sums.weighted += by_thread[other * job.width + threadIdx.x].weighted;
    }
    job.sums[(blockIdx.z * channels + channel) * gridDim.y + blockIdx.y] = sums;
}

/* Calls use(channel, sums) on one thread of each channel's warp. */
template <typename Function> INLINE void with_totals(const Summed &summed, Function use) {
    const int channel = thread_number() / WARP;
    if (channel >= summed.channels)
        return;
    Sums sums = {0, 0};
    for (int part = threadIdx.x % WARP; part < summed.parts; part += WARP) {
        sums.plain += summed.sums[channel * summed.parts + part].plain;
        sums.weighted += summed.sums[channel * summed.parts + part].weighted;
    }
    sums = {warp_sum(sums.plain), warp_sum(sums.weighted)};
    if (threadIdx.x % WARP == 0)
        use(channel, sums);
}

INLINE void grow(Growing gradient, int at, double amount) {
    gradient.values[at] = float((gradient.before ? gradient.before[at] : 0) + amount);
}

KERNEL(channel_gradient_kernel, ChannelGradient) {
    with_totals(job.summed, [&](int c, Sums sums) {
        const bool open = !job.positive || job.positive[c] > 0;
        grow(job.gradient, c, open ? job.scale * (job.weighted ? sums.weighted : sums.plain) : 0);
    });
}

KERNEL(measure_kernel, Measuring) {
    with_totals(job.summed, [&](int c, Sums sums) {
        const double mean = sums.plain / job.count, variance = sums.weighted / job.count - mean * mean;
        job.mean[c] = float(mean);
        job.variance[c] = variance < 0 ? 0 : float(variance);
    });
}

KERNEL(track_kernel, Tracking) {
    const int c = thread_number();
    if (c >= job.channels)
        return;
    job.running_mean[c] += job.momentum * (job.mean[c] - job.running_mean[c]);
    job.running_variance[c] += job.momentum * (job.unbias * job.variance[c] - job.running_variance[c]);
}

INLINE float narrowing(const Normalising &job, int c) {
    return rsqrtf(job.variance[c] + job.epsilon);
}

KERNEL(normalise_kernel, Normalising) {
    produce<SEVERAL>(job.epilogue, [&](unsigned at) {
        const int c = at % job.epilogue.channels;
        return job.gain[c] * ((job.in[at] - job.mean[c]) * narrowing(job, c)) + job.shift[c];
    });
}

KERNEL(norm_gradients_kernel, Normalising) {
    with_totals(job.summed, [&](int c, Sums sums) {
        const double weighted = (sums.weighted - job.mean[c] * sums.plain) * narrowing(job, c);
        job.through[c] = float(job.each * sums.plain);
        job.through[job.summed.channels + c] = float(job.each * weighted);
        if (job.scale == 0)
            return;
        grow(job.gain_gradient, c, job.scale * weighted);
        grow(job.shift_gradient, c, job.scale * sums.plain);
    });
}

KERNEL(norm_adjoint_kernel, Normalising) {
    produce<SEVERAL>(job.epilogue, [&](unsigned at) {
        const int channels = job.epilogue.channels, c = at % channels;
        const float standardised = (job.in[at] - job.mean[c]) * narrowing(job, c);
        return job.gain[c] * narrowing(job, c) *
               (job.error[at] - (job.through[c] + job.through[channels + c] * standardised));
    });
}
