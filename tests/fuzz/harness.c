/* A libFuzzer harness for the parsers that are ours. tests/fuzz/run builds it, and starts it in a scratch
 * folder with FUZZ_PARSER set. Every input must load or be refused as bad input. */
#include "base/memory.h"
#include "base/safetensors.h"
#include "run/config.h"
#include "run/run.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void write_input(const char *path, const uint8_t *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    assert(file);
    fwrite(bytes, 1, size, file);
    fclose(file);
}

static void load(const char *path, uint8_t choice) {
    static const char *const options[][2] = {
        {"data_seed", "2"},
        {"data_label", "last"},
        {"data_label", "none"},
        {"data_label", "coarse"},
        {"data_size", "2x3"},
        {"data_range", "-1,1"},
        {"data_transpose", "yes"},
        {"data_colour", "colour"},
        {"data_layout", "channels_last"},
        {"data_layout", "channels_first"},
    };
    const char *const *option = options[choice % COUNT_OF(options)];
    json_auto_t *given = json_pack("{s:s, s:s}", "data", path, option[0], option[1]);
    Error error = {0};
    json_auto_t *settings =
        settings_resolve((const Setting *const[]){data_settings, NULL}, given, NULL, &error);
    Dataset dataset;
    if (!dataset_load(settings, &dataset, &error)) {
        assert(error.kind == ERROR_INPUT);
        return;
    }
    assert(dataset.train.count > 0 && dataset.test.count > 0);
    for (int i = 0; i < dataset.train.count; i++)
        assert(dataset.train.labels[i] >= 0 && dataset.train.labels[i] < dataset.classes);
    dataset_free(&dataset);
}

/* The images, "NEXT", then the labels. */
static void load_pair(const uint8_t *bytes, size_t size, uint8_t choice) {
    const uint8_t *mark = memmem(bytes, size, "NEXT", 4);
    const size_t images = mark ? (size_t)(mark - bytes) : size, rest = mark ? images + 4 : size;
    write_input("pair/images.idx", bytes, images);
    write_input("pair/labels.idx", bytes + rest, size - rest);
    load("pair", choice);
}

static void read_weights(const uint8_t *bytes, size_t size) {
    ArrayFile file;
    Error error = {0};
    write_input("weights", bytes, size);
    if (array_file_read(&file, "weights", &error))
        array_file_free(&file);
    else
        assert(error.kind == ERROR_INPUT);
}

/* Lines of key=value, which take in the notation of layers; and the same text as a run's metrics. */
static void read_text(const uint8_t *bytes, size_t size) {
    static const Dataset digits = {.shape = {1, 28, 28}, .classes = 10, .train = {600}, .test = {100}};
    char *text = strndup((const char *)bytes, size), *rest = NULL;
    Error error = {0};
    Metrics metrics = {0};
    assert(metrics_parse(&metrics, text, &error) || error.kind == ERROR_INPUT);
    metrics_free(&metrics);
    json_auto_t *given = json_object();
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        const char *key = strsep(&line, "=");
        if (line && strcmp(key, "init_from") != 0) /* it would open any path */
            json_object_set_new_nocheck(given, key, json_string_nocheck(line));
    }
    free(text);
    RunPlan plan;
    json_auto_t *settings = config_resolve(given, NULL, &error);
    if (settings && config_plan(settings, &digits, &plan, &error))
        assert(plan.parameters > 0 && plan.layers >= 2);
    else
        assert(error.kind == ERROR_INPUT);
}

/* A network that is accepted, and small, must also train. */
static void train_layers(const uint8_t *bytes, size_t size, uint8_t choice) {
    static const char *const rules[] = {"backprop", "dbpc", "pc", "ipc", "pc1", "pc2_decay"};
    static uint8_t pixels[5 * 2 * 7 * 6] = {255, 90, [100] = 200, [200] = 30, [300] = 140};
    static int labels[] = {0, 1, 2, 0, 1};
    static const Dataset data = {{2, 7, 6}, 3, {5, pixels, labels}, {2, pixels, labels}};
    const char *rule = rules[choice % COUNT_OF(rules)];
    json_auto_t *given = json_pack(
        "{ss si si si sb so}", "rule", rule, "epochs", 1, "batch", 3, "threads", 1, "bias", choice & 64,
        "layers", json_stringn_nocheck((const char *)bytes, strnlen((const char *)bytes, size)));
    if (rule != rules[0])
        json_object_set_new(given, "iterations", json_integer(1));
    Error error = {0};
    RunPlan plan;
    json_auto_t *settings = config_resolve(given, NULL, &error);
    if (!settings || !config_plan(settings, &data, &plan, &error)) {
        assert(error.kind == ERROR_INPUT);
        return;
    }
    if (plan.parameters > 20000 || plan.operations > 1e7 || plan.layers > 40)
        return;
    Run *run = run_open(settings, &data, NULL, &error);
    const bool trained = run && run_epoch(run, NULL, NULL, &error);
    assert(trained);
    run_close(run);
}

/* An input's last byte chooses the settings. Forms are told by content, so the seeds decide the rest. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const char *parser = getenv("FUZZ_PARSER");
    assert(parser);
    if (size-- == 0)
        return 0;
    const bool csv = strcmp(parser, "csv") == 0, cifar = strcmp(parser, "binary") == 0 && size > 3000;
    if (strcmp(parser, "safetensors") == 0) {
        read_weights(bytes, size);
    } else if (strcmp(parser, "settings") == 0) {
        read_text(bytes, size);
    } else if (strcmp(parser, "layers") == 0) {
        train_layers(bytes, size, bytes[size]);
    } else if (csv || cifar) {
        write_input(csv ? "table.csv" : "batch.bin", bytes, size);
        load(csv ? "table.csv" : "batch.bin", bytes[size]);
    } else {
        load_pair(bytes, size, bytes[size]);
    }
    return 0;
}
