/* Bands of lines and filters, to and from their spectra along the vertical alone. See ../bands.c. */
#pragma once

#include "backend/cpu/kernels/winograd.h"

/* A band's sample and first line. */
INLINE Cursor band_at(const Tiles *job, int band) {
    const int each = divide_up(job->covered.height, BAND);
    return (Cursor){band / each, band % each * BAND};
}

/* One group's share of a strip's pixel, at all positions. Few channels run on into the next group's place,
 * which is written later. */
INLINE void group_to_strips(const float *const *lines, const size_t *pitches, int x, int channels, float *to,
                            size_t position_step) {
    for (int c = 0; c < channels; c += WIDTH) {
        Vector v[WINDOW];
        unrolled (int i = 0; i < WINDOW; i++)
            v[i] = load(lines[i] + x * pitches[i] + c);
        apply_b_transposed(v, 1);
        unrolled (int i = 0; i < WINDOW; i++)
            store(to + i * position_step + c, v[i]);
    }
}

/* Each band becomes a strip [x, group, channel] at each position, with the padding at both ends. */
static void input_to_strips(const Tiles *given) {
    const Tiles job = *given;
    const Tensor in = *job.tensor;
    const int groups = tap_groups(job.kernel), channels = span_length(job.channels);
    const int margin = job.padding * groups * channels;
    float *to = job.spectrum;
    for (int band = job.tiles.first; band < job.tiles.end; band++) {
        const Cursor at = band_at(&job, band);
        const float *lines[MOST_GROUPS * GROUP_TAPS + BAND - 1];
        size_t pitches[MOST_GROUPS * GROUP_TAPS + BAND - 1];
        /* Lines that only the kernel's filling would meet are left out, since they would leave noise. */
        for (int i = 0; i < groups * GROUP_TAPS + BAND - 1; i++) {
            const int y = at.y - job.padding + i;
            const bool met = y >= 0 && y < in.shape.height && i < job.kernel + BAND - 1;
            lines[i] = met ? pixel_of(&in, at.sample, y, 0) + job.channels.first : job.zeros;
            pitches[i] = met ? in.pitch : 0;
        }
        for (int side = 0; side < 2; side++) {
            for (int i = 0; i < margin; i += WIDTH)
                unrolled (int position = 0; position < WINDOW; position++)
                    store(to + position * job.position_step + i, splat(0));
            to += margin;
            for (int x = 0; side == 0 && x < in.shape.width; x++)
                for (int first = 0; first < groups * GROUP_TAPS; first += GROUP_TAPS, to += channels)
                    group_to_strips(lines + first, pitches + first, x, channels, to, job.position_step);
        }
    }
}

/* The spectrum is [position, band, x, channel]. */
static void error_to_bands(const Tiles *given) {
    const Tiles job = *given;
    const Tensor error = *job.tensor;
    const size_t line_step = (size_t)error.shape.width * error.pitch;
    float *to = job.spectrum;
    for (int band = job.tiles.first; band < job.tiles.end; band++) {
        const Cursor at = band_at(&job, band);
        const int lines = error.shape.height - at.y;
        const float *from = pixel_of(&error, at.sample, at.y, 0);
        for (int x = 0; x < error.shape.width; x++, from += error.pitch)
            for (int c = job.channels.first; c < job.channels.end; c += WIDTH, to += WIDTH) {
                Vector v[WINDOW];
                unrolled (int y = 0; y < BAND; y++)
                    v[y] = load(y < lines ? from + y * line_step + c : job.zeros);
                evaluate(v, 1, BAND);
                unrolled (int i = 0; i < WINDOW; i++)
                    store(to + i * job.position_step, v[i]);
            }
    }
}

INLINE void remove_noise_among(Vector *v, const int count, float share) {
    Vector largest = magnitude(v[0]);
    for (int i = 1; i < count; i++)
        largest = larger(largest, magnitude(v[i]));
    for (int i = 0; i < count; i++)
        v[i] = zero_where(magnitude(v[i]) < share * largest, v[i]);
}

static void bands_to_output(const Tiles *given, const RawEpilogue *epilogue) {
    const Tiles job = *given;
    const RawEpilogue e = *epilogue;
    const Shape shape = job.tensor->shape;
    const size_t line_step = (size_t)shape.width * e.pitch;
    const bool keeps_zeros = has_corner_at_zero(e.activation);
    const float *from = job.spectrum;
    for (int band = job.tiles.first; band < job.tiles.end; band++) {
        const Cursor at = band_at(&job, band);
        const int lines = at_most(BAND, shape.height - at.y);
        size_t pixel = pixel_of(job.tensor, at.sample, at.y, 0) - e.out;
        for (int x = 0; x < shape.width; x++, pixel += e.pitch)
            for (int c = job.channels.first; c < job.channels.end; c += WIDTH, from += WIDTH) {
                Vector v[WINDOW];
                unrolled (int i = 0; i < WINDOW; i++)
                    v[i] = load(from + i * job.position_step);
                evaluate_transposed(v, 1, BAND);
                if (keeps_zeros)
                    remove_noise_among(v, BAND, OUTPUT_NOISE);
                if (lines == BAND) {
                    finish_vectors(&e, v, BAND, (Places){pixel + c, line_step, c});
                    continue;
                }
                for (int y = 0; y < lines; y++, v[0] = v[1], v[1] = v[2])
                    finish_vectors(&e, v, 1, (Places){pixel + y * line_step + c, 0, c});
            }
    }
}

/* A filter's spectrum is [position, x, group, row, column]. */
INLINE float *spectrum_at(const Taps *job, int x, int group, int row, int column) {
    return job->spectrum +
           ((x * tap_groups(job->kernel) + group) * job->rows + row) * job->spectrum_row_step + column;
}

INLINE float *tap_at(const Taps *job, int y, int x, int row, int column) {
    return job->taps + (y * job->kernel + x) * job->tap_step + row * job->row_step + column;
}

INLINE void filter_to_bands(const Taps *job, int row, int column) {
    for (int x = 0; x < job->kernel; x++)
        for (int group = 0; group < tap_groups(job->kernel); group++) {
            Vector v[WINDOW];
            unrolled (int i = 0; i < GROUP_TAPS; i++) {
                const int y = group * GROUP_TAPS + i;
                v[i] = y < job->kernel ? load(tap_at(job, y, x, row, column)) : splat(0);
            }
            line_to_spectrum(v, 1, GROUP_TAPS, FILTER);
            unrolled (int i = 0; i < WINDOW; i++)
                store(spectrum_at(job, x, group, row, column) + i * job->position_step, v[i]);
        }
}

INLINE void add_bands_to_filter(const Taps *job, int row, int column, float scale) {
    const int groups = tap_groups(job->kernel), height = groups * GROUP_TAPS;
    Vector sums[MOST_GROUPS * GROUP_TAPS * MOST_GROUPS * GROUP_TAPS]; /* [x, y] */
    sums[0] = splat(0);
    for (int x = 0; x < job->kernel; x++)
        for (int group = 0; group < groups; group++) {
            Vector v[WINDOW];
            unrolled (int i = 0; i < WINDOW; i++)
                v[i] = load(spectrum_at(job, x, group, row, column) + i * job->position_step);
            line_from_spectrum(v, 1, GROUP_TAPS, FILTER);
            unrolled (int i = 0; i < GROUP_TAPS; i++)
                sums[x * height + group * GROUP_TAPS + i] = v[i];
        }
    remove_noise_among(sums, job->kernel * height, GRADIENT_NOISE);
    for (int x = 0; x < job->kernel; x++)
        for (int y = 0; y < job->kernel; y++)
            add_to(tap_at(job, y, x, row, column), scale * sums[x * height + y]);
}

static void taps_to_bands(const Taps *given) {
    const Taps job = *given;
    for (int row = 0; row < job.rows; row++)
        for (int column = 0; column < job.columns; column += WIDTH)
            filter_to_bands(&job, row, column);
}

static void add_bands_to_taps(const Taps *given, float scale) {
    const Taps job = *given;
    for (int row = 0; row < job.rows; row++)
        for (int column = 0; column < job.columns; column += WIDTH)
            add_bands_to_filter(&job, row, column, scale);
}
