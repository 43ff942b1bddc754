/* A network's parameters as the named arrays of a weights file. */
#include "net/network.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static NamedArray describe(const Parameter *parameter, int part) {
    const WeightsSpec *spec = &parameter->spec;
    NamedArray array = {.rank = 1, .sizes = {spec->above.channels}};
    if (spec->kind == WEIGHTS_DENSE)
        array = (NamedArray){.rank = 2, .sizes = {spec->above.channels, shape_size(spec->below)}};
    const int inputs = spec->kind == WEIGHTS_DEPTHWISE ? 1 : spec->below.channels;
    if (spec->kind == WEIGHTS_CONVOLUTION || spec->kind == WEIGHTS_DEPTHWISE)
        array = (NamedArray){.rank = 4, .sizes = {spec->above.channels, inputs, spec->kernel, spec->kernel}};
    const Shape units = parameter->units;
    if (units.height * units.width > 1)
        array = (NamedArray){.rank = 3, .sizes = {units.channels, units.height, units.width}};
    if (part == 0)
        snprintf(array.name, sizeof array.name, "%s", parameter->name);
    else
        snprintf(array.name, sizeof array.name, "%s.m%c", parameter->name, '0' + part);
    return array;
}

void network_export(const Network *network, bool moments, ArrayFile *file) {
    each_parameter (p, network)
        for (int part = 0; part <= (moments ? p->spec.moments : 0); part++) {
            const NamedArray array = describe(p, part);
            weights_read(network->backend, p->weights, part,
                         array_file_add(file, array.name, array.rank, array.sizes));
        }
}

typedef struct {
    char text[24 * ARRAY_MAX_RANK];
} SizesText;

static SizesText sizes_text(const NamedArray *array) {
    SizesText sizes = {""};
    for (int i = 0, length = 0; i < array->rank; i++)
        length +=
            snprintf(sizes.text + length, sizeof sizes.text - length, i ? ", %zu" : "%zu", array->sizes[i]);
    return sizes;
}

/* A number for each unit may come in any shape of the right size. */
static bool fits(const Parameter *parameter, const NamedArray *wanted, const NamedArray *found,
                 Error *error) {
    if (!found)
        return bad_input(error, "it has no array %s, which this network needs", wanted->name);
    const bool same_units = parameter->units.channels && found->count == shape_size(parameter->units);
    if (!same_units && strcmp(sizes_text(found).text, sizes_text(wanted).text) != 0)
        return bad_input(error, "%s has the shape [%s], but these layers and images need [%s]", wanted->name,
                         sizes_text(found).text, sizes_text(wanted).text);
    for (size_t i = 0; i < found->count; i++)
        if (!isfinite(found->values[i]))
            return bad_input(error, "%s holds a value that is not a finite number", wanted->name);
    return true;
}

static const char *spare_array(const Network *network, const ArrayFile *file) {
    for (const NamedArray *array = file->arrays; array < file->arrays + file->count; array++) {
        bool known = false;
        each_parameter (p, network)
            known |= strcmp(p->name, array->name) == 0;
        if (!known)
            return array->name;
    }
    return "others";
}

bool network_import(Network *network, bool moments, const ArrayFile *file, Error *error) {
    int used = 0;
    each_parameter (p, network)
        for (int part = 0; part <= (moments ? p->spec.moments : 0); part++, used++) {
            const NamedArray wanted = describe(p, part), *found = array_file_find(file, wanted.name);
            if (!fits(p, &wanted, found, error))
                return false;
            weights_write(network->backend, p->weights, part, found->values);
        }
    return used == file->count ||
           bad_input(error,
                     "it has %d arrays, but this network has only %d, and no %s; check rule, layers, bias "
                     "and feedback",
                     file->count, used, spare_array(network, file));
}

bool network_load(Network *network, const char *path, Error *error) {
    ArrayFile file = {0};
    if (!array_file_read(&file, path, error))
        return false;
    const bool loaded = network_import(network, false, &file, error);
    if (!loaded)
        error_place(error, "%s", path);
    array_file_free(&file);
    return loaded;
}
