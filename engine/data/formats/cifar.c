#include "data/formats/formats.h"

#include "data/core/names.h"

enum { SIDE = 32, IMAGE_BYTES = 3 * SIDE * SIDE };

bool cifar_read(Reading *reading, Source *source, const char *name, Images *part, Error *error) {
    const bool ten = source->size % (IMAGE_BYTES + 1) == 0, hundred = source->size % (IMAGE_BYTES + 2) == 0;
    if (source->packed || (!ten && !hundred))
        return bad_input(
            error, "compressed, cut short or no CIFAR batch: its records are not of 3073 or 3074 bytes");
    /* There is no header, so the length tells the two sets apart; the name does where it cannot. */
    const size_t label_bytes = ten && (!hundred || name_has_any(name_last_part(name), "batch")) ? 1 : 2;
    const bool coarse = label_bytes == 2 && strcmp(reading->label, "coarse") == 0;
    if (reading->has_range || (reading->label[0] && !coarse && strcmp(reading->label, "fine") != 0))
        return bad_input(error,
                         "CIFAR takes no data_range, and as data_label only fine or CIFAR-100's coarse");
    const int classes = label_bytes == 1 ? 10 : coarse ? 20 : 100;
    const size_t count = source->size / (IMAGE_BYTES + label_bytes), before = part->count;
    if (!reading_reserve(reading, (double)count * (IMAGE_BYTES + sizeof(int)), error))
        return false;
    part->shape = (Shape){3, SIDE, SIDE};
    part->pixels = reallocate(part->pixels, before + count, IMAGE_BYTES);
    part->labels = reallocate(part->labels, before + count, sizeof(int));
    for (size_t i = 0; i < count; i++, part->count++) {
        uint8_t labels[2];
        if (!source_read(source, labels, label_bytes, error) ||
            !source_read(source, part->pixels + (before + i) * IMAGE_BYTES, IMAGE_BYTES, error))
            return false;
        const int label = part->labels[before + i] = labels[coarse ? 0 : label_bytes - 1];
        if (label >= classes)
            return bad_input(error, "image %zu: the label %d is out of range for CIFAR", i + 1, label);
    }
    return true;
}
