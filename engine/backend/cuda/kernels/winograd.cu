/* Tiles and filters, to and from their spectra. A thread takes one channel of one tile, or one filter. */
#include "backend/cuda/kernels/common.cuh"

#include "backend/spectra.h"

/* From the side x side values in the corner of `v`, to every `step`-th float of `spectrum`. */
template <int SIDE> INLINE void to_spectrum(float *v, Role role, float *spectrum, int step) {
    unrolled (int x = 0; x < SIDE; x++)
        line_to_spectrum(v + x, WINDOW, SIDE, role);
    unrolled (int y = 0; y < WINDOW; y++)
        line_to_spectrum(v + y * WINDOW, 1, SIDE, role);
    unrolled (int i = 0; i < POSITIONS; i++)
        spectrum[i * step] = v[i];
}

template <int SIDE> INLINE void from_spectrum(float *v, Role role) {
    unrolled (int y = 0; y < WINDOW; y++)
        line_from_spectrum(v + y * WINDOW, 1, SIDE, role);
    unrolled (int x = 0; x < SIDE; x++)
        line_from_spectrum(v + x, WINDOW, SIDE, role);
}

/* The places of the side x side pixels about this thread's tile; -1 for those outside the map. */
template <int SIDE> INLINE void find_pixels(const Tiling &job, int (&at)[SIDE * SIDE]) {
    const Shape shape = job.shape;
    const Place tile = place_in({shape.channels, job.down, job.across}, thread_number());
    const int side = tile_side(job.kernel), top = tile.y * side - job.padding,
              left = tile.x * side - job.padding;
    const int corner = index_in(shape, {tile.sample, top, left, tile.channel});
    unrolled (int y = 0; y < SIDE; y++)
        unrolled (int x = 0; x < SIDE; x++)
            at[y * SIDE + x] =
                is_inside(shape, top + y, left + x) ? corner + (y * shape.width + x) * shape.channels : -1;
}

template <int SIDE> INLINE void tile_to_spectrum(const Tiling &job, Role role) {
    float v[POSITIONS];
    int at[SIDE * SIDE];
    find_pixels<SIDE>(job, at);
    unrolled (int i = 0; i < SIDE * SIDE; i++)
        v[i / SIDE * WINDOW + i % SIDE] = at[i] < 0 ? 0 : job.in[at[i]];
    to_spectrum<SIDE>(v, role, job.epilogue.out + thread_number(), job.count);
}

KERNEL(to_spectrum_kernel, Tiling) {
    if (thread_number() >= job.count)
        return;
    if (!job.is_error)
        tile_to_spectrum<WINDOW>(job, INPUT);
    else
        job.kernel == 3 ? tile_to_spectrum<4>(job, RESULT) : tile_to_spectrum<2>(job, RESULT);
}

template <int SIDE> INLINE void spectrum_to_tile(const Tiling &job) {
    float v[POSITIONS], tile[SIDE * SIDE];
    int at[SIDE * SIDE];
    unrolled (int i = 0; i < POSITIONS; i++)
        v[i] = job.in[i * job.count + thread_number()];
    from_spectrum<SIDE>(v, RESULT);
    if (has_corner_at_zero(job.epilogue.activation))
        remove_noise(v, SIDE, OUTPUT_NOISE);
    unrolled (int i = 0; i < SIDE * SIDE; i++)
        tile[i] = v[i / SIDE * WINDOW + i % SIDE];
    find_pixels<SIDE>(job, at);
    finish(job.epilogue, tile, at);
}

KERNEL(from_spectrum_kernel, Tiling) {
    if (thread_number() < job.count)
        job.kernel == 3 ? spectrum_to_tile<4>(job) : spectrum_to_tile<2>(job);
}

INLINE int first_tap(const Arranging &job) {
    return job.first + thread_number() / job.small * job.large_step +
           thread_number() % job.small * job.small_step;
}

template <int SIDE> INLINE void filter_to_spectrum(const Arranging &job) {
    float v[POSITIONS];
    unrolled (int i = 0; i < SIDE * SIDE; i++)
        v[i / SIDE * WINDOW + i % SIDE] = job.from[first_tap(job) + i * job.tap_step];
    to_spectrum<SIDE>(v, FILTER, job.to + thread_number(), job.large * job.small);
}

KERNEL(filters_to_spectrum_kernel, Arranging) {
    if (thread_number() < job.large * job.small)
        job.kernel == 3 ? filter_to_spectrum<3>(job) : filter_to_spectrum<5>(job);
}

template <int SIDE> INLINE void spectrum_to_filter(const Arranging &job) {
    float v[POSITIONS];
    unrolled (int i = 0; i < POSITIONS; i++)
        v[i] = job.from[i * job.large * job.small + thread_number()];
    from_spectrum<SIDE>(v, FILTER);
    remove_noise(v, SIDE, GRADIENT_NOISE);
    unrolled (int i = 0; i < SIDE * SIDE; i++) {
        const int at = first_tap(job) + i * job.tap_step;
        job.to[at] = (job.plus ? job.plus[at] : 0) + job.scale * v[i / SIDE * WINDOW + i % SIDE];
    }
}

KERNEL(filters_from_spectrum_kernel, Arranging) {
    if (thread_number() < job.large * job.small)
        job.kernel == 3 ? spectrum_to_filter<3>(job) : spectrum_to_filter<5>(job);
}
