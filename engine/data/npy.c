/* NumPy's .npy: a signature, a version, a length, and a Python dictionary such as
 * {'descr': '<f4', 'fortran_order': False, 'shape': (60000, 28, 28), } */
#include "data/array.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_HEADER = 10000 }; /* as in NumPy's own reader */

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
    return bad_input(error, "its type '%.*s' is not an integer, a boolean or a float of up to 64 bits",
                     length < 20 ? length : 20, text);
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

bool npy_read_header(Source *source, ArrayHeader *header, Error *error) {
    uint8_t start[8], length_bytes[4] = {0};
    if (!source_read(source, start, sizeof start, error))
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
