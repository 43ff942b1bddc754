/* Tiles and filters, to and from their spectra. */
#pragma once

#include "backend/cpu/kernels/windows.h"

#include "backend/spectra.h"

/* Once the columns of `v` are transformed. */
INLINE void rows_to_spectrum(Vector *v, const int side, const Role role, float *spectrum, size_t step) {
    unrolled (int y = 0; y < WINDOW; y++) {
        line_to_spectrum(v + y * WINDOW, 1, side, role);
        unrolled (int x = 0; x < WINDOW; x++, spectrum += step) {
            HIDE(spectrum);
            store(spectrum, v[y * WINDOW + x]);
        }
    }
}

/* Leaves the side x side results in the corner of `v`. */
INLINE void from_spectrum(const float *spectrum, size_t step, const int side, const Role role, Vector *v) {
    unrolled (int y = 0; y < WINDOW; y++) {
        unrolled (int x = 0; x < WINDOW; x++, spectrum += step) {
            HIDE(spectrum);
            v[y * WINDOW + x] = load(spectrum);
        }
        line_from_spectrum(v + y * WINDOW, 1, side, role);
    }
    unrolled (int x = 0; x < side; x++)
        line_from_spectrum(v + x, WINDOW, side, role);
}

INLINE void tiles_to_spectrum(const Tiles *job, const int side, const Role role) {
    const Tensor tensor = *job->tensor;
    const int tile = tile_side(job->kernel), margin = role == INPUT ? job->padding : 0,
              channels = span_length(job->channels);
    const int height = divide_up(job->covered.height, tile), width = divide_up(job->covered.width, tile);
    const size_t pitch = tensor.pitch, step = job->position_step;
    float *spectrum = job->spectrum;
    Cursor at = cursor_at(job->tiles.first, height, width);
    for (int left = span_length(job->tiles); left > 0;
         left--, spectrum += channels, advance(&at, height, width)) {
        const int start = at.x * tile - margin, first = at_least(-start, 0), end = tensor.shape.width - start;
        const float *lines[WINDOW];
        unrolled (int y = 0; y < side; y++) {
            const int line = at.y * tile - margin + y;
            lines[y] = line >= 0 && line < tensor.shape.height
                           ? pixel_of(&tensor, at.sample, line, start + first) + job->channels.first
                           : job->zeros;
        }
        for (int c = 0; c < channels; c += WIDTH) {
            Vector v[POSITIONS];
            size_t offset = c;
            unrolled (int x = 0; x < side; x++)
                if (x >= first && x < end) {
                    HIDE(offset);
                    unrolled (int y = 0; y < side; y++)
                        v[y * WINDOW + x] = load(lines[y] + offset);
                    offset += pitch;
                    line_to_spectrum(v + x, WINDOW, side, role);
                } else {
                    unrolled (int y = 0; y < WINDOW; y++)
                        v[y * WINDOW + x] = load(job->zeros); /* a constant would keep the sums from fusing */
                }
            rows_to_spectrum(v, side, role, spectrum + c, step);
        }
    }
}

static void input_to_spectrum(const Tiles *job) {
    tiles_to_spectrum(job, WINDOW, INPUT);
}

static void error_to_spectrum(const Tiles *job) {
    job->kernel == 3 ? tiles_to_spectrum(job, tile_side(3), RESULT)
                     : tiles_to_spectrum(job, tile_side(5), RESULT);
}

/* A tile goes through a small buffer, so that one copy of the finishing code serves all of its pixels. */
INLINE void finish_tile(const RawEpilogue *e, const Vector *tile, const int side, int rows, int columns,
                        size_t line_step, Places to) {
    for (int y = 0; y < rows; y++, to.at += line_step) {
        Vector v[GROUP];
        if (columns == side) {
            unrolled (int x = 0; x < side; x++)
                v[x] = tile[y * side + x];
            finish_vectors(e, v, side, to);
        } else {
            for (int x = 0; x < columns; x++) {
                v[0] = tile[y * side + x];
                finish_vectors(e, v, 1, (Places){to.at + x * to.step, 0, to.channel});
            }
        }
    }
}

INLINE void spectrum_to_tiles(const Tiles *job, const RawEpilogue *given, const int side) {
    const RawEpilogue e = *given;
    const Shape shape = job->tensor->shape;
    const Span channels = job->channels;
    const int height = divide_up(shape.height, side), width = divide_up(shape.width, side);
    const bool is_rectified = has_corner_at_zero(e.activation);
    const size_t step = job->position_step, line_step = (size_t)shape.width * e.pitch;
    const float *spectrum = job->spectrum;
    Cursor at = cursor_at(job->tiles.first, height, width);
    for (int left = span_length(job->tiles); left > 0; left--, advance(&at, height, width)) {
        const int rows = at_most(side, shape.height - at.y * side),
                  columns = at_most(side, shape.width - at.x * side);
        const size_t corner = pixel_of(job->tensor, at.sample, at.y * side, at.x * side) - e.out;
        for (int c = channels.first; c < channels.end; c += WIDTH, spectrum += WIDTH) {
            Vector v[POSITIONS], tile[GROUP * GROUP];
            from_spectrum(spectrum, step, side, RESULT, v);
            if (is_rectified)
                remove_noise(v, side, OUTPUT_NOISE);
            unrolled (int i = 0; i < side * side; i++)
                tile[i] = v[i / side * WINDOW + i % side];
            finish_tile(&e, tile, side, rows, columns, line_step, (Places){corner + c, e.pitch, c});
        }
    }
}

static void spectrum_to_output(const Tiles *job, const RawEpilogue *e) {
    job->kernel == 3 ? spectrum_to_tiles(job, e, tile_side(3)) : spectrum_to_tiles(job, e, tile_side(5));
}

INLINE void filter_to_spectrum(const Taps *job, int row, int column, const int kernel) {
    Vector v[POSITIONS];
    const float *tap = job->taps + row * job->row_step + column;
    unrolled (int i = 0; i < kernel * kernel; i++, tap += job->tap_step) {
        HIDE(tap);
        v[i / kernel * WINDOW + i % kernel] = load(tap);
    }
    unrolled (int x = 0; x < kernel; x++)
        line_to_spectrum(v + x, WINDOW, kernel, FILTER);
    rows_to_spectrum(v, kernel, FILTER, job->spectrum + row * job->spectrum_row_step + column,
                     job->position_step);
}

INLINE void add_to_filter(const Taps *job, int row, int column, float scale, const int kernel) {
    Vector v[POSITIONS];
    from_spectrum(job->spectrum + row * job->spectrum_row_step + column, job->position_step, kernel, FILTER,
                  v);
    remove_noise(v, kernel, GRADIENT_NOISE);
    float *tap = job->taps + row * job->row_step + column;
    unrolled (int i = 0; i < kernel * kernel; i++, tap += job->tap_step) {
        HIDE(tap);
        add_to(tap, scale * v[i / kernel * WINDOW + i % kernel]);
    }
}

static void taps_to_spectrum(const Taps *given) {
    const Taps job = *given;
    for (int row = 0; row < job.rows; row++)
        for (int column = 0; column < job.columns; column += WIDTH)
            job.kernel == 3 ? filter_to_spectrum(&job, row, column, 3)
                            : filter_to_spectrum(&job, row, column, 5);
}

static void add_spectrum_to_taps(const Taps *given, float scale) {
    const Taps job = *given;
    for (int row = 0; row < job.rows; row++)
        for (int column = 0; column < job.columns; column += WIDTH)
            job.kernel == 3 ? add_to_filter(&job, row, column, scale, 3)
                            : add_to_filter(&job, row, column, scale, 5);
}
