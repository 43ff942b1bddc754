/* Where each pixel of a shifted, turned or mirrored image comes from. */
#pragma once

#include "base/everywhere.h"
#include "base/shape.h"

#include <stdint.h>

/* Positions are 16.16 fixed point, as in Pillow, so that a row is a run of additions. */
enum { WARP_BITS = 16 };

/* {0} leaves an image as it is. */
typedef struct {
    int moves;
    int x, y;               /* the first pixel's source, within the part that the shift keeps */
    int x_across, y_across; /* its steps along a row */
    int x_down, y_down;     /* and down a column */
    unsigned columns, rows; /* of that part; everything outside it is black */
    int corner;             /* its place in a channel */
} Warp;

/* For a warp that moves. */
EVERYWHERE uint8_t warped(Warp warp, const uint8_t *channel, int width, int row, int column) {
    const unsigned x = (warp.x + row * warp.x_down + column * warp.x_across) >> WARP_BITS;
    const unsigned y = (warp.y + row * warp.y_down + column * warp.y_across) >> WARP_BITS;
    return x < warp.columns && y < warp.rows ? channel[warp.corner + y * width + x] : 0;
}

/* Returns the result, of `shape`: `room`, or `image` itself if nothing moves. The image's own is `stored`. */
static inline const uint8_t *warp_image(Warp warp, Shape shape, Shape stored, const uint8_t *image,
                                        uint8_t *room) {
    uint8_t *out = room;
    for (int c = 0; warp.moves && c < shape.channels; c++, image += (size_t)stored.height * stored.width)
        for (int row = 0; row < shape.height; row++)
            for (int column = 0; column < shape.width; column++)
                *out++ = warped(warp, image, stored.width, row, column);
    return warp.moves ? room : image;
}
