/* Starting weights. */
#include "net/network.h"

#include "base/memory.h"
#include "base/random.h"

#include <math.h>
#include <stdlib.h>

#define INIT_NAMES "balanced he normal xavier uniform"
typedef enum { INIT_BALANCED, INIT_HE, INIT_NORMAL, INIT_XAVIER, INIT_UNIFORM } Init;

const Setting network_settings[] = {
    {"layers", SETTING_TEXT, "fc1000 fc400 fc100 fc10",
     .help = "such as conv16 pool2 2*res(conv16) fc10; `dbpc net` shows what it means",
     .examples = "fc9 fc10; fc12 fc8 fc10; conv3 pool2 fc10; conv2k5 conv3 avg fc10"},
    {"activation", SETTING_CHOICE, "relu", "f of the hidden layers", .choices = HIDDEN_ACTIVATION_NAMES,
     .value_labels = "relu=ReLU; leaky=leaky ReLU; gelu=GELU"},
    {"output", SETTING_CHOICE, "relu_pass",
     "f of the last layer; relu_pass has no mask, softmax is cross-entropy",
     .choices = OUTPUT_ACTIVATION_NAMES},
    {"bias", SETTING_FLAG, "false", .help = "give each prediction a bias, starting at 0"},
    {"init", SETTING_CHOICE, "balanced", "how starting weights are drawn", .choices = INIT_NAMES,
     .label = "Initialisation", .needs = "!init_from"},
    {"init_std", SETTING_REAL, "0.05", "the deviation for init = normal", .high = 100,
     .label = "Initial deviation", .symbol = "σ_w", .needs = "!init_from init=normal",
     .examples = "0.05; 0.1"},
    {"init_gain", SETTING_REAL, "1", "multiplies the drawn weights", .high = 100, .label = "Initial gain",
     .needs = "!init_from", .examples = "0.5; 1"},
    {"init_from", SETTING_TEXT, "", "a safetensors file of starting weights", .role = ROLE_CONTENT,
     .names_path = setting_is_given},
    {0},
};

typedef struct {
    double in, out;
} Fans;

/* How many inputs each output has, and the reverse, along the way that predicts. */
static Fans fans_of(const Network *network, const WeightsSpec *spec) {
    const double in = (double)weights_count(spec) / spec->above.channels;
    const int taps = spec->kind == WEIGHTS_DENSE ? 1 : spec->kernel * spec->kernel;
    const double out = spec->kind == WEIGHTS_DEPTHWISE ? in : spec->above.channels * taps;
    return network->wiring.down_only ? (Fans){out, in} : (Fans){in, out};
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
    default:
        return setting_real(settings, "init_std");
    }
}

static void draw(const Network *network, const Parameter *parameter, const json_t *settings, float *values) {
    const Architecture *architecture = &network->architecture;
    const Init init = setting_choice(settings, "init", INIT_NAMES);
    const bool last = parameter->link == architecture->layers - 1 && !network->wiring.down_only;
    double scale = setting_real(settings, "init_gain") *
                   deviation(settings, init, fans_of(network, &parameter->spec), last);
    if (parameter->residual && init != INIT_NORMAL)
        scale /= architecture->skips;
    Random random = random_stream(setting_integer(settings, "seed"), RANDOM_WEIGHTS, parameter->stream,
                                  parameter->link + ((uint64_t)(parameter->ordinal - 1) << 32));
    for (size_t i = 0, count = weights_count(&parameter->spec); i < count; i++) {
        const double drawn =
            init == INIT_UNIFORM ? random_uniform(&random, -sqrt(3), sqrt(3)) : random_normal(&random);
        values[i] = (float)(scale * (parameter->start == START_POSITIVE ? fabs(drawn) : drawn));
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
