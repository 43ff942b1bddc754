/* Kernels across the units of each sample. */
#include "backend/cuda/kernels/common.cuh"

#include "backend/noise.h"

KERNEL(sum_rows_kernel, Rows) {
    double sum = 0;
    for (int i = threadIdx.x; i < job.width; i += THREADS)
        sum += job.in[blockIdx.x * job.width + i];
    sum = block_sum(sum);
    if (threadIdx.x == 0)
        ((float *)job.out)[blockIdx.x] = float(sum);
}

KERNEL(spread_kernel, Picking) {
    produce<SEVERAL>(job.epilogue, [&](int at) { return job.in[at / job.units]; });
}

KERNEL(select_kernel, Picking) {
    produce<SEVERAL>(job.epilogue, [&](int at) { return job.in[at] != 0 ? job.yes[at] : job.no[at]; });
}

KERNEL(mark_largest_kernel, Picking) {
    if (thread_number() >= job.epilogue.count / job.units)
        return;
    const int first = thread_number() * job.units, channels = job.epilogue.channels;
    const int largest = place_of_largest(job.in + first, channels, job.pixels, channels);
    for (int at = 0; at < job.units; at++)
        job.epilogue.out[first + at] = at == largest ? 1 : 0;
}

KERNEL(draw_kernel, Drawing) {
    produce<SEVERAL>(job.epilogue, [&](int at) {
        const uint64_t key = job.keys[at / job.units];
        return job.normal ? normal_value(key, at % job.units) : uniform_value(key, at % job.units);
    });
}
