#include "data/cifar.h"

#include "base/memory.h"
#include "data/names.h"

#include <string.h>
#include <zlib.h>

enum { SIDE = 32, IMAGE_BYTES = 3 * SIDE * SIDE };

/* There is no header, so the length tells the two sets apart; the name does where it cannot. */
static bool count_label_bytes(const Source *source, const char *name, size_t *label_bytes, Error *error) {
    const size_t size = source->most_bytes;
    if (!source->file || !gzdirect(source->file))
        return bad_input(error, "a compressed CIFAR batch; unpack it first");
    const bool ten = size % (IMAGE_BYTES + 1) == 0, hundred = size % (IMAGE_BYTES + 2) == 0;
    *label_bytes = ten && (!hundred || name_has_any(name_last_part(name), "batch")) ? 1 : 2;
    return ten || hundred ||
           bad_input(error, "cut short, or not a CIFAR batch: %zu bytes are not whole records of %d or %d",
                     size, IMAGE_BYTES + 1, IMAGE_BYTES + 2);
}

bool cifar_read(Reading *reading, Source *source, const char *name, Part *part, Error *error) {
    size_t label_bytes;
    if (!count_label_bytes(source, name, &label_bytes, error))
        return false;
    if (reading->has_range)
        return bad_input(error, "data_range does not apply to CIFAR's batches, which run from 0 to 255");
    const bool coarse = label_bytes == 2 && strcmp(reading->label, "coarse") == 0;
    if (reading->label[0] && !coarse && strcmp(reading->label, "fine") != 0)
        return bad_input(error, "data_label can be fine, or for CIFAR-100 coarse; not '%.50s'",
                         reading->label);
    const int classes = label_bytes == 1 ? 10 : coarse ? 20 : 100;
    const size_t count = source->most_bytes / (IMAGE_BYTES + label_bytes);
    if (!reading_reserve(reading, (double)count * (IMAGE_BYTES + sizeof(int)), error))
        return false;
    *part = (Part){{3, SIDE, SIDE},
                   {.count = (int)count,
                    .pixels = allocate(count, IMAGE_BYTES),
                    .labels = allocate(count, sizeof(int))}};
    for (size_t i = 0; i < count; i++) {
        uint8_t labels[2];
        if (!source_read(source, labels, label_bytes, error) ||
            !source_read(source, part->images.pixels + i * IMAGE_BYTES, IMAGE_BYTES, error))
            return false;
        const int label = part->images.labels[i] = labels[coarse ? 0 : label_bytes - 1];
        if (label >= classes)
            return bad_input(error, "image %zu: the label %d is out of range: this CIFAR set has %d classes",
                             i + 1, label, classes);
    }
    return true;
}
