/* Kernels that take each value by itself. */
#include "backend/cuda/kernels/common.cuh"

KERNEL(finish_kernel, Finishing) {
    produce<SEVERAL>(job.epilogue, [&](unsigned at) {
        return job.in[at] * (job.factors ? fmaxf(job.factors[at % job.epilogue.channels], 0) : job.scale);
    });
}

KERNEL(add_parts_kernel, Finishing) {
    produce<1>(job.epilogue, [&](int at) {
        float sum = 0;
#pragma unroll 16
        for (int part = 0; part < job.parts; part++)
            sum += job.in[part * job.epilogue.count + at];
        return job.scale * sum;
    });
}

KERNEL(mix_kernel, Mixing) {
    float sums[SEVERAL] = {0};
    int at[SEVERAL];
    find_places(job.epilogue.count, at);
    for (int term = 0; term < job.terms; term++) {
        const float *tensor = job.tensors[term], *minus = job.minus[term];
        float values[SEVERAL], less[SEVERAL];
        unrolled (int i = 0; i < SEVERAL; i++) {
            values[i] = at[i] < 0 ? 0 : tensor[at[i]];
            less[i] = at[i] < 0 || !minus ? 0 : minus[at[i]];
        }
        unrolled (int i = 0; i < SEVERAL; i++)
            sums[i] += job.scales[term] * (values[i] - less[i]);
    }
    finish(job.epilogue, sums, at);
}

KERNEL(map_kernel, Mapping) {
    produce<SEVERAL>(job.epilogue, [&](int at) { return mapped(job.map, job.parameter, job.in[at]); });
}

KERNEL(transpose_kernel, Transposing) {
    if (thread_number() >= job.count)
        return;
    const Place p = place_in({job.rows, 1, job.columns}, thread_number());
    job.out[job.first + thread_number()] = job.in[(p.sample * job.rows + p.channel) * job.columns + p.x];
}

KERNEL(copy_kernel, Copying) {
    const int row = thread_number() / job.width, column = thread_number() % job.width;
    if (thread_number() < job.count)
        job.to[row * job.to_pitch + job.to_first + column] =
            job.from[row * job.from_pitch + job.from_first + column];
}

/* How far one stream of gradients moves a weight, given that stream's two moments. */
INLINE float movement(const Update &u, float gradient, float weight, float &mean, float &square) {
    gradient = (fabsf(gradient) > u.clip ? copysignf(u.clip, gradient) : gradient) + u.l2 * weight;
    if (u.kind == UPDATE_SGD)
        return mean = u.beta1 * mean + gradient;
    mean += (1 - u.beta1) * (gradient - mean);
    square += (1 - u.beta2) * (gradient * gradient - square);
    return mean / (u.root_scale * sqrtf(square) + u.epsilon);
}

KERNEL(update_kernel, Updating) {
    const int at = thread_number();
    if (at >= job.count)
        return;
    const Update u = *job.update;
    float p[1 + MAX_MOMENTS], g[DIRECTIONS], step;
    unrolled (int part = 0; part <= MAX_MOMENTS; part++)
        p[part] = job.parts[part] ? job.parts[part][at] : 0;
    unrolled (int route = 0; route < DIRECTIONS; route++)
        g[route] = job.gradients[route] ? u.scale[route] * job.gradients[route][at] : 0;
    if (u.kind == UPDATE_ADAM_SPLIT && job.learns[ROUTE_UP] && job.learns[ROUTE_DOWN])
        step = u.rate[ROUTE_UP] * movement(u, g[ROUTE_UP], p[0], p[1], p[2]) +
               u.rate[ROUTE_DOWN] * movement(u, g[ROUTE_DOWN], p[0], p[3], p[4]);
    else
        step =
            (u.kind == UPDATE_ADAM_SPLIT && !job.learns[ROUTE_UP] ? u.rate[ROUTE_DOWN] : u.rate[ROUTE_UP]) *
            movement(u, g[ROUTE_UP] + g[ROUTE_DOWN], p[0], p[1], p[2]);
    p[0] = u.keep * p[0] - step;
    unrolled (int part = 0; part <= MAX_MOMENTS; part++)
        if (job.parts[part])
            job.parts[part][at] = p[part];
}
