/* For kernels that spend more on finding a pixel than on its value: a thread takes four of its channels. */
#pragma once

#include "backend/cuda/kernels/common.cuh"

struct Quad {
    float v[QUAD];
};

INLINE Quad operator*(Quad a, Quad b) {
    return {{a.v[0] * b.v[0], a.v[1] * b.v[1], a.v[2] * b.v[2], a.v[3] * b.v[3]}};
}

INLINE Quad operator*(float factor, Quad a) {
    return Quad{{factor, factor, factor, factor}} * a;
}

INLINE void operator+=(Quad &sum, Quad a) {
    unrolled (int i = 0; i < QUAD; i++)
        sum.v[i] += a.v[i];
}

/* A thread's pixel, and its first channel. */
struct Spot : Place {
    int channels;

    /* Its channels of a row of a matrix [row, channel]; zero beyond the last. */
    __device__ __forceinline__ Quad in(const float *matrix, int row) const {
        const float *values = matrix + row * channels + channel;
        if (channels % QUAD == 0) {
            const float4 q = *(const float4 *)values;
            return {{q.x, q.y, q.z, q.w}};
        }
        Quad quad;
        unrolled (int i = 0; i < QUAD; i++)
            quad.v[i] = channel + i < channels ? values[i] : 0;
        return quad;
    }

    /* The row of another pixel of its sample. */
    __device__ __forceinline__ int row_in(Shape shape, int at_y, int at_x) const {
        return (sample * shape.height + at_y) * shape.width + at_x;
    }
};

/* Fills the epilogue's tensor, of that shape, with value(spot), finished. */
template <typename Function> INLINE void produce_quads(const RawEpilogue &e, Shape shape, Function value) {
    Spot spot = {place_in({divide_up(shape.channels, QUAD), shape.height, shape.width}, thread_number()),
                 shape.channels};
    spot.channel *= QUAD;
    const int first = index_in(shape, spot);
    if (first >= e.count)
        return;
    Quad quad = value(spot);
    int at[QUAD];
    unrolled (int i = 0; i < QUAD; i++)
        at[i] = spot.channel + i < shape.channels ? first + i : -1;
    finish(e, quad.v, at);
}
