/* Starting weights. */
#include "net/network.h"

#include "base/memory.h"
#include "base/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define INIT_NAMES "balanced he normal xavier uniform orthogonal"
typedef enum { INIT_BALANCED, INIT_HE, INIT_NORMAL, INIT_XAVIER, INIT_UNIFORM, INIT_ORTHOGONAL } Init;

const Setting network_settings[] = {
    {"layers", SETTING_TEXT, "fc1000 fc400 fc100 fc10",
     .help =
         "The network, such as `conv16 pool2 2*res(conv16) fc10`. `dbpc net` shows what such a text means.",
     .examples = "fc9 fc10; fc12 fc8 fc10; conv3 pool2 fc10; conv2k5 conv3 avg fc10"},
    {"activation", SETTING_CHOICE, "relu", "The activation function of the hidden layers.",
     .choices = HIDDEN_ACTIVATION_NAMES, .value_labels = "relu=ReLU; leaky=leaky ReLU; gelu=GELU"},
    {"output", SETTING_CHOICE, "relu_pass",
     "The activation function of the last layer. `relu_pass` is a ReLU that still gets its error when it is "
     "off. With `softmax`, the loss is the cross-entropy.",
     .choices = OUTPUT_ACTIVATION_NAMES},
    {"bias", SETTING_FLAG, "false", .help = "Gives each prediction a bias."},
    {"init", SETTING_CHOICE, "balanced", "How the starting weights are drawn.", .choices = INIT_NAMES,
     .label = "Initialisation", .needs = "!init_from"},
    {"init_std", SETTING_REAL, "0.05", "The standard deviation of the weights under `init=normal`.",
     .high = 100, .label = "Initial deviation", .symbol = "σ_w", .needs = "!init_from init=normal",
     .examples = "0.05; 0.1"},
    {"init_gain", SETTING_REAL, "1", "Multiplies the starting weights.", .high = 100, .label = "Initial gain",
     .needs = "!init_from", .examples = "0.5; 1"},
    {"init_bias", SETTING_CHOICE, "zero",
     "How the biases start. `uniform` draws them within 1 / sqrt(inputs) of zero, as PyTorch does.",
     .choices = "zero uniform", .label = "Initial biases", .needs = "!init_from bias"},
    {"init_from", SETTING_TEXT, "", "A safetensors file from which the starting weights are read.",
     .role = ROLE_CONTENT, .names_path = setting_is_given},
    {0},
};

typedef struct {
    double in, out;
} Fans;

/* How many inputs each output has, and the reverse, on the way up or on the way down. */
static Fans fans_of(const WeightsSpec *spec, bool rises) {
    const double in = (double)weights_count(spec) / spec->above.channels;
    const int taps = spec->kind == WEIGHTS_DENSE ? 1 : spec->kernel * spec->kernel;
    const double out = spec->kind == WEIGHTS_DEPTHWISE ? in : spec->above.channels * taps;
    return rises ? (Fans){in, out} : (Fans){out, in};
}

static double deviation(const json_t *settings, Init init, Fans fans, bool last) {
    switch (init) {
    case INIT_BALANCED:
        return last ? 0.1 / sqrt(fans.in) : sqrt(1 / fmax(fans.in, fans.out));
    case INIT_HE:
        return sqrt(2 / fans.in);
    case INIT_XAVIER:
        return sqrt(2 / (fans.in + fans.out));
    case INIT_UNIFORM:
        return sqrt(1 / (3 * fans.in));
    case INIT_ORTHOGONAL:
        return 1;
    default:
        return setting_real(settings, "init_std");
    }
}

static Random stream_of(const Parameter *parameter, int stream, const json_t *settings) {
    return random_stream(setting_integer(settings, "seed"), RANDOM_WEIGHTS, stream,
                         parameter->link + ((uint64_t)(parameter->ordinal - 1) << 32));
}

/* As in PyTorch, a kernel counts as a matrix with a row for each output channel. Its rows or its columns,
 * whichever are fewer, become orthonormal. */
static void make_orthogonal(const WeightsSpec *spec, double *values) {
    const int rows = spec->above.channels, columns = (int)(weights_count(spec) / rows);
    if (rows <= columns) {
        orthonormalise(values, columns, rows);
        return;
    }
    double *by_column =
        memcpy(allocate(weights_count(spec), sizeof *values), values, weights_count(spec) * sizeof *values);
    orthonormalise(by_column, rows, columns);
    for (size_t i = 0; i < weights_count(spec); i++)
        values[i] = by_column[i % columns * rows + i / columns];
    free(by_column);
}

static void draw(const Network *network, const Parameter *parameter, const json_t *settings, float *values) {
    const Architecture *architecture = &network->architecture;
    const Init init = setting_choice(settings, "init", INIT_NAMES);
    const bool last = parameter->link == architecture->layers - 1 && !network->wiring.down_only;
    double scale = setting_real(settings, "init_gain") *
                   deviation(settings, init, fans_of(&parameter->spec, !network->wiring.down_only), last);
    if (parameter->residual && init != INIT_NORMAL)
        scale /= architecture->skips;
    Random random = stream_of(parameter, parameter->stream, settings);
    const size_t count = weights_count(&parameter->spec);
    double *drawn = allocate(count, sizeof *drawn);
    for (size_t i = 0; i < count; i++)
        drawn[i] = init == INIT_UNIFORM ? random_uniform(&random, -sqrt(3), sqrt(3)) : random_normal(&random);
    if (init == INIT_ORTHOGONAL)
        make_orthogonal(&parameter->spec, drawn);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(scale * (parameter->start == START_POSITIVE ? fabs(drawn[i]) : drawn[i]));
    free(drawn);
}

/* A bias b belongs to the way up through the w of its own number, and a bias c to the way down. */
static void draw_bias(const Network *network, const Parameter *bias, const json_t *settings, float *values) {
    enum { UP_STREAM = 100, DOWN_STREAM };
    const bool rises = strcmp(bias->sort, "b") == 0;
    if (!rises && strcmp(bias->sort, "c") != 0)
        return;
    Random random = stream_of(bias, rises ? UP_STREAM : DOWN_STREAM, settings);
    each_parameter (w, network)
        if (strcmp(w->sort, "w") == 0 && w->link == bias->link && w->ordinal == bias->ordinal) {
            const double bound = 1 / sqrt(fans_of(&w->spec, rises).in);
            for (size_t i = 0; i < weights_count(&bias->spec); i++)
                values[i] = (float)random_uniform(&random, -bound, bound);
        }
}

typedef struct {
    const Network *network;
    const json_t *settings;
    float **values; /* by parameter */
} Drawing;

static void fill(void *context, int index, int worker) {
    (void)worker;
    const Drawing *job = context;
    const Parameter *parameter = &job->network->parameters[index];
    const size_t count = weights_count(&parameter->spec);
    float *values = job->values[index] = allocate(count, sizeof(float));
    if (parameter->start != START_CONSTANT)
        draw(job->network, parameter, job->settings, values);
    for (size_t i = 0; parameter->start == START_CONSTANT && i < count; i++)
        values[i] = parameter->constant;
    if (!parameter->units.channels && setting_is(job->settings, "init_bias", "uniform"))
        draw_bias(job->network, parameter, job->settings, values);
}

bool network_start(Network *network, const json_t *settings, Error *error) {
    const char *path = setting_text(settings, "init_from");
    if (path[0])
        return network_load(network, path, error);
    Drawing job = {network, settings, allocate(network->parameter_count, sizeof(float *))};
    backend_for_tasks(network->backend, network->parameter_count, fill, &job);
    for (int i = 0; i < network->parameter_count; i++) {
        weights_write(network->backend, network->parameters[i].weights, 0, job.values[i]);
        free(job.values[i]);
    }
    free(job.values);
    return true;
}
