/* Depthwise convolutions, and what turns the others into products of matrices. */
#include "backend/cuda/kernels/quads.cuh"

KERNEL(unfold_kernel, Convolving) {
    const Sliding &s = job.sliding;
    produce<SEVERAL>(job.epilogue, [&](int at) {
        const Place tap = place_in({s.large.channels, s.kernel, s.kernel}, at);
        const Place p = place_in({1, s.small.height, s.small.width}, tap.sample);
        const int y = p.y * s.stride + tap.y - s.padding, x = p.x * s.stride + tap.x - s.padding;
        return is_inside(s.large, y, x) ? job.in[index_in(s.large, {p.sample, y, x, tap.channel})] : 0;
    });
}

/* Adds up term(tap, its row and its column less the padding, stride). For the common kernels, the loops are
 * unrolled. */
template <typename Function> INLINE Quad sum_over_taps(const Sliding &s, Function term) {
    const auto sum = [&](int side, int stride) {
        Quad total = {};
        for (int row = 0; row < side; row++)
            for (int column = 0; column < side; column++)
                total += term(row * side + column, row - s.padding, column - s.padding, stride);
        return total;
    };
    return s.kernel != 3 || s.stride > 2 ? sum(s.kernel, s.stride) : s.stride == 1 ? sum(3, 1) : sum(3, 2);
}

KERNEL(depthwise_kernel, Convolving) {
    const Sliding &s = job.sliding;
    produce_quads(job.epilogue, s.small, [&](Spot p) {
        return sum_over_taps(s, [&](int tap, int down, int across, int stride) {
            const int y = p.y * stride + down, x = p.x * stride + across;
            return is_inside(s.large, y, x) ? p.in(job.filters, tap) * p.in(job.in, p.row_in(s.large, y, x))
                                            : Quad{};
        });
    });
}

KERNEL(fold_kernel, Convolving) {
    const Sliding &s = job.sliding;
    produce_quads(job.epilogue, s.large, [&](Spot p) {
        return sum_over_taps(s, [&](int tap, int down, int across, int stride) {
            const int y = p.y - down, x = p.x - across;
            if (y % stride != 0 || x % stride != 0 || !is_inside(s.small, y / stride, x / stride))
                return Quad{};
            const int row = p.row_in(s.small, y / stride, x / stride);
            return job.filters ? p.in(job.filters, tap) * p.in(job.in, row)
                               : p.in(job.in, row * s.kernel * s.kernel + tap);
        });
    });
}

/* Where this thread's entry of the matrix is stored, or -1. */
INLINE int stored_place(const Arranging &job) {
    const Place p = place_in({job.large, job.small, job.kernel * job.kernel}, thread_number());
    return p.sample > 0 ? -1
                        : job.first + p.y * job.small_step + p.x * job.tap_step + p.channel * job.large_step;
}

KERNEL(arrange_kernel, Arranging) {
    const int at = stored_place(job);
    if (at >= 0)
        job.to[thread_number()] = job.from[at];
}

KERNEL(gather_kernel, Arranging) {
    const int at = stored_place(job);
    if (at >= 0)
        job.to[at] = (job.plus ? job.plus[at] : 0) + job.scale * job.from[thread_number()];
}
