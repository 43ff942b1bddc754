#include "data/formats/formats.h"

#include <ctype.h>

enum { LONGEST_HEADER = 10000 }; /* as in NumPy's own reader */

/* IDX: two zero bytes, a type, a rank, 32-bit sizes, then the numbers; all big-endian. */
static bool read_idx(Source *source, uint8_t bytes[4], ArrayHeader *header, Error *error) {
    static const char types[256][3] = {[8] = "u1", "i1", [11] = "i2", "i4", "f4", "f8"};
    const char *type = types[bytes[2]];
    const bool marked = !bytes[0] && !bytes[1], has_rank = bytes[3] >= 1 && bytes[3] <= HEADER_MAX_RANK;
    if (!marked || !type[0] || !has_rank)
        return bad_input(error, "not an IDX file: its type is %d and its rank %d", bytes[2], bytes[3]);
    *header =
        (ArrayHeader){type[0], (size_t)(type[1] - '0'), .is_idx = true, .big_endian = true, .rank = bytes[3]};
    for (int axis = 0; axis < header->rank; axis++) {
        if (!source_read(source, bytes, 4, error))
            return false;
        header->sizes[axis] = (size_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
    }
    return true;
}

/* Where the key's value starts, or "". */
static const char *value_of(const char *dictionary, const char *key) {
    const char *found = strstr(dictionary, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

static bool parse_type(const char *text, ArrayHeader *header, Error *error) {
    const int length = (int)strcspn(text, "'\"");
    if (length >= 2 && strchr("OUS", text[1]))
        return bad_input(error, "it holds Python objects or text; save arrays of numbers");
    if (length == 3 && strchr("<>|=", text[0]) && strchr("buif", text[1]) && strchr("1248", text[2])) {
        header->big_endian = text[0] == '>';
        header->kind = text[1] == 'b' ? 'u' : text[1];
        header->width = (size_t)(text[2] - '0');
        if (header->kind != 'f' || header->width > 1)
            return true;
    }
    return bad_input(error, "its type '%.4s' is not an integer, a boolean or a float of up to 64 bits", text);
}

static bool parse_shape(const char *text, ArrayHeader *header) {
    if (*text++ != '(')
        return false;
    while (isdigit((unsigned char)*text) && header->rank < HEADER_MAX_RANK) {
        char *end;
        header->sizes[header->rank++] = strtoull(text, &end, 10);
        text = end + strspn(end, "L, "); /* Python 2 wrote 28L */
    }
    return *text == ')';
}

/* NumPy's .npy: a signature, a version, a length, and a Python dictionary such as
 * {'descr': '<f4', 'fortran_order': False, 'shape': (60000, 28, 28), } */
static bool read_npy(Source *source, uint8_t start[8], ArrayHeader *header, Error *error) {
    uint8_t length_bytes[4] = {0};
    if (!source_read(source, start + 4, 4, error))
        return false;
    if (memcmp(start, "\x93NUMPY", 6) != 0 || start[6] < 1 || start[6] > 3)
        return bad_input(error, "not a NumPy file of version 1, 2 or 3");
    if (!source_read(source, length_bytes, start[6] == 1 ? 2 : 4, error))
        return false;
    const size_t length =
        length_bytes[0] | length_bytes[1] << 8 | length_bytes[2] << 16 | (size_t)length_bytes[3] << 24;
    if (length > LONGEST_HEADER)
        return bad_input(error, "its header claims %zu bytes, and the limit is %d", length, LONGEST_HEADER);
    char dictionary[LONGEST_HEADER + 1] = {0};
    if (!source_read(source, dictionary, length, error))
        return false;
    const char *order = value_of(dictionary, "fortran_order");
    *header = (ArrayHeader){.column_major = strncmp(order, "True", 4) == 0};
    if ((!header->column_major && strncmp(order, "False", 5) != 0) ||
        !parse_shape(value_of(dictionary, "shape"), header))
        return bad_input(error, "damaged: its NumPy header lacks a valid shape or order");
    return parse_type(value_of(dictionary, "descr"), header, error);
}

bool array_read_header(Source *source, ArrayHeader *header, Error *error) {
    uint8_t start[8];
    return source_read(source, start, 4, error) &&
           (start[0] == 0x93 ? read_npy : read_idx)(source, start, header, error);
}
