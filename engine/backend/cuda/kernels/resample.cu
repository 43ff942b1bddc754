/* Pooling and upsampling. Each result gathers its own terms, so that no order of threads changes a sum. */
#include "backend/cuda/kernels/quads.cuh"

struct Area {
    Span rows, columns;
};

INLINE Area window_at(const Resizing &job, int y, int x) {
    return {window_span(job.window, y, job.large.height), window_span(job.window, x, job.large.width)};
}

INLINE float share_of(const Resizing &job, Area area) {
    return job.scale / float(span_length(area.rows) * span_length(area.columns));
}

template <typename Function> INLINE Quad sum_over(Area area, Function value) {
    Quad sum = {};
    for (int y = area.rows.first; y < area.rows.end; y++)
        for (int x = area.columns.first; x < area.columns.end; x++)
            sum += value(y, x);
    return sum;
}

/* In each channel, the first largest value and its row. */
struct Largest {
    Quad values;
    int rows[QUAD];
};

INLINE Largest largest_in(const Resizing &job, const float *large, Spot p, Area area) {
    const int corner = p.row_in(job.large, area.rows.first, area.columns.first);
    Largest best = {p.in(large, corner), {corner, corner, corner, corner}};
    for (int y = area.rows.first; y < area.rows.end; y++)
        for (int x = area.columns.first; x < area.columns.end; x++) {
            const int row = p.row_in(job.large, y, x);
            const Quad here = p.in(large, row);
            unrolled (int i = 0; i < QUAD; i++)
                if (here.v[i] > best.values.v[i])
                    best.values.v[i] = here.v[i], best.rows[i] = row;
        }
    return best;
}

INLINE Span windows_over(Window window, int position, int small) {
    if (window.side == 0)
        return {0, small};
    const int reach = position + window.padding;
    return {reach < window.side ? 0 : (reach - window.side) / window.stride + 1,
            at_most(reach / window.stride + 1, small)};
}

/* The large positions that may be made from a small one. */
INLINE Span stretched_from(Stretch stretch, int index, int large, int small) {
    if (stretch == STRETCH_NEAREST || small == 1)
        return {index * (large / small), index == small - 1 ? large : (index + 1) * (large / small)};
    return {index == 0 ? 0 : (index - 1) * (large - 1) / (small - 1) + 1,
            at_most((index + 1) * (large - 1) / (small - 1) + 1, large)};
}

INLINE float weight_of(const Resizing &job, int index, int position, int large, int small) {
    const Sources from = stretch_sources(job.stretch, position, large, small);
    return (from.index[0] == index ? from.weight[0] : 0) + (from.index[1] == index ? from.weight[1] : 0);
}

INLINE Quad small_value(const Resizing &job, Spot p) {
    const Shape large = job.large, small = job.small;
    const auto value = [&](int y, int x) { return p.in(job.in, p.row_in(large, y, x)); };
    if (job.how == SHRINK) {
        const Area readers = {stretched_from(job.stretch, p.y, large.height, small.height),
                              stretched_from(job.stretch, p.x, large.width, small.width)};
        return job.scale * sum_over(readers, [&](int y, int x) {
                   return weight_of(job, p.y, y, large.height, small.height) *
                          weight_of(job, p.x, x, large.width, small.width) * value(y, x);
               });
    }
    const Area window = window_at(job, p.y, p.x);
    return job.how == POOL_MAX ? largest_in(job, job.in, p, window).values
                               : share_of(job, window) * sum_over(window, value);
}

INLINE Quad large_value(const Resizing &job, Spot p) {
    const Shape large = job.large, small = job.small;
    const auto value = [&](int y, int x) { return p.in(job.in, p.row_in(small, y, x)); };
    if (job.how == STRETCH) {
        const Sources rows = stretch_sources(job.stretch, p.y, large.height, small.height);
        const Sources columns = stretch_sources(job.stretch, p.x, large.width, small.width);
        return job.scale * sum_over({{0, 2}, {0, 2}}, [&](int i, int j) {
                   return rows.weight[i] * columns.weight[j] * value(rows.index[i], columns.index[j]);
               });
    }
    const Area windows = {windows_over(job.window, p.y, small.height),
                          windows_over(job.window, p.x, small.width)};
    return sum_over(windows, [&](int y, int x) {
        Quad error = value(y, x);
        if (job.how == UNPOOL_MEAN)
            return share_of(job, window_at(job, y, x)) * error;
        const Largest largest = largest_in(job, job.compared, p, window_at(job, y, x));
        unrolled (int i = 0; i < QUAD; i++)
            error.v[i] = largest.rows[i] == p.row_in(large, p.y, p.x) ? error.v[i] : 0;
        return error;
    });
}

KERNEL(resample_kernel, Resizing) {
    if (enlarges(job.how))
        produce_quads(job.epilogue, job.large, [&](Spot p) { return large_value(job, p); });
    else
        produce_quads(job.epilogue, job.small, [&](Spot p) { return small_value(job, p); });
}
