/* IDX: two zero bytes, a type, a rank, 32-bit sizes, then the numbers; all big-endian. */
#include "data/array.h"

#include "base/memory.h"

static const struct {
    uint8_t code;
    char kind;
    uint8_t width;
} types[] = {{0x08, 'u', 1}, {0x09, 'i', 1}, {0x0b, 'i', 2}, {0x0c, 'i', 4}, {0x0d, 'f', 4}, {0x0e, 'f', 8}};

bool idx_read_header(Source *source, ArrayHeader *header, Error *error) {
    uint8_t bytes[4];
    if (!source_read(source, bytes, sizeof bytes, error))
        return false;
    *header = (ArrayHeader){.big_endian = true, .rank = bytes[3]};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (types[i].code == bytes[2]) {
            header->kind = types[i].kind;
            header->width = types[i].width;
        }
    if (bytes[0] || bytes[1] || !header->width || header->rank < 1 || header->rank > HEADER_MAX_RANK)
        return bad_input(error, "not an IDX file: it starts with %02x %02x %02x %02x", bytes[0], bytes[1],
                         bytes[2], bytes[3]);
    for (int axis = 0; axis < header->rank; axis++) {
        if (!source_read(source, bytes, sizeof bytes, error))
            return false;
        header->sizes[axis] = (size_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
    }
    return true;
}
