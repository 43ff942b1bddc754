/* Settings that have no effect given the others. tests/run/test_idle.c holds each claim to the bit.
 * No condition reads a setting that an earlier one found idle, unless its own keys are idle with it, so the
 * claims also hold all at once. */
#include "run/state.h"

#include <string.h>

static const char PASSES_FORWARD[] = "the readout is a forward pass";

typedef struct {
    const json_t *settings;
    json_t *reasons;
} Idle;

/* Of `keys`, with a space between them, those that the rule has. The first reason stands. */
static void idle_if(Idle *idle, bool condition, const char *keys, const char *reason) {
    for (const char *key = keys; condition && *key; key += strspn(key, " ")) {
        const size_t length = strcspn(key, " ");
        if (json_object_getn(idle->settings, key, length) && !json_object_getn(idle->reasons, key, length))
            json_object_setn_new(idle->reasons, key, length, json_string(reason));
        key += length;
    }
}

static bool is_zero(const json_t *value) {
    bool zero = json_is_array(value) || (json_is_number(value) && json_number_value(value) == 0);
    for (size_t i = 0; i < json_array_size(value); i++)
        zero &= is_zero(json_array_get(value, i));
    return zero;
}

/* False for a key that the rule lacks, or that is idle itself. */
static bool zero(const Idle *idle, const char *key) {
    return !json_object_get(idle->reasons, key) && is_zero(json_object_get(idle->settings, key));
}

static bool rule_is_among(const json_t *settings, const char *names) {
    json_auto_t *among = json_pack("{ss}", "names", names);
    return setting_has_word(among, "names", setting_text(settings, "rule"));
}

static void find_in_measuring(Idle *idle, const RunPlan *plan) {
    const json_t *settings = idle->settings;
    idle_if(idle, true, "threads", "it changes only the speed");
    idle_if(idle, setting_is(settings, "backend", "ref"), "kernels convolution", "backend is ref");
    idle_if(idle, !plan->has_3x3_kernels, "convolution", "layers has no 3x3 convolution");
    idle_if(idle, !plan->train_limited, "train_limit", "there are no more training images than that");
    idle_if(idle, !plan->test_limited, "test_limit", "there are no more test images than that");
    idle_if(idle, !hides_pixels(settings), "fill", "no pixel is hidden");
    const bool holds =
        setting_is(settings, "reconstruct", "settle") || setting_is(settings, "generate", "settle");
    const bool fills = hides_pixels(settings) && setting_is(settings, "fill", "settle");
    idle_if(idle, !holds && !fills, "settle_limit", "no image settles");
    idle_if(idle, !holds, "settle_tolerance", "no layer is held");
    idle_if(idle, !fills && !setting_is(settings, "generate", "settle"), "fill_layer",
            "no image is filled in by settling");
    idle_if(idle, !plan->reconstructs && !hides_pixels(settings), "preview", "nothing is reconstructed");
    idle_if(idle, !setting_text(settings, "tasks")[0], "task_epochs task_outputs", "there are no tasks");
    idle_if(idle, setting_text(settings, "init_from")[0], "init init_std init_gain",
            "the weights come from init_from");
    idle_if(idle, !setting_is(settings, "init", "normal"), "init_std", "init is not normal");
}

static void find_in_training(Idle *idle, const RunPlan *plan) {
    const json_t *settings = idle->settings;
    const bool sgd = setting_is(settings, "optimizer", "sgd");
    idle_if(idle, sgd, "adam_beta2", "optimizer is sgd");
    idle_if(idle, !sgd, "sgd_momentum", "optimizer is not sgd");
    idle_if(idle, !setting_is(settings, "schedule", "cosine"), "lr_final", "schedule is not cosine");
    idle_if(idle, zero(idle, "patience"), "stop_on", "patience is 0");
    idle_if(idle, !plan->classifies && zero(idle, "linear_probe"), "label_noise", "the rule uses no labels");
    idle_if(idle,
            setting_integer(settings, "epochs") == 1 && zero(idle, "measure_every") && zero(idle, "patience"),
            "preview", "the only epoch is measured in full");
}

/* A rule from a file may give these keys other meanings, so only those that come with dbpc are known. */
static void find_in_rules(Idle *idle, const RunPlan *plan, bool trains) {
    const json_t *settings = idle->settings;
    const bool dbpc = rule_is_among(settings, "dbpc");
    const bool relaxes = rule_is_among(settings, "dbpc pc ipc pc1 pc2 pc2_decay bpc fipc3 nudged epc mupc");
    const bool settles = setting_is(settings, "readout", "settle") && !(dbpc && zero(idle, "lambda_b"));
    const bool only_passes_forward = (relaxes || !plan->reads_out) && !trains && !plan->generates;
    idle_if(idle, only_passes_forward && setting_is(settings, "readout", "forward"), "lambda_b",
            PASSES_FORWARD);
    idle_if(idle, only_passes_forward && !settles, "iterations lr_y momentum_y lambda_f predictions sweep",
            PASSES_FORWARD);
    idle_if(idle, dbpc && zero(idle, "lambda_b"), "readout",
            "with lambda_b = 0 a forward pass is already at rest");
    idle_if(idle, dbpc && (setting_is(settings, "predictions", "live") || !zero(idle, "lambda_b")), "sweep",
            "these iterations have no closed form");
    idle_if(idle, dbpc && !trains, "beta_c beta_r reconstruct_every", "nothing is trained");
    idle_if(idle, dbpc && zero(idle, "beta_r"), "reconstruct_every", "beta_r is 0");
    idle_if(idle, dbpc && !plan->has_kernels && !setting_is(settings, "feedback", "untied"), "feedback",
            "dense layers always transpose");
    idle_if(idle, relaxes && zero(idle, "iterations") && !plan->generates, "lr_y lambda_f",
            "iterations is 0");
    idle_if(idle, rule_is_among(settings, "fipc3") && zero(idle, "pretrain_share"),
            "pretrain_batch iterations lr_y alpha beta lr_regression lr_generation lr_classifier "
            "pretrain_momentum",
            "pretrain_share is 0");
}

json_t *config_idle(const json_t *settings, const RunPlan *plan) {
    Idle idle = {settings, json_object()};
    const bool trains = setting_integer(settings, "epochs") > 0 || setting_text(settings, "probes")[0];
    idle_if(
        &idle, !trains,
        "shuffle translate rotate flip preview patience stop_on measure_every "
        "task_epochs optimizer lr_w schedule warmup lr_final weight_decay l2 clip sgd_momentum adam_beta2",
        "nothing is trained");
    idle_if(&idle, !trains && zero(&idle, "linear_probe"), "label_noise", "nothing is trained");
    find_in_measuring(&idle, plan);
    find_in_training(&idle, plan);
    find_in_rules(&idle, plan, trains);
    return idle.reasons;
}
