/* All that the engine knows of how released versions identified their runs. Nothing new belongs here. */
#include "run/state.h"

#include "base/memory.h"

#include <string.h>

/* The first release put these settings into every id, at their defaults too. */
static const char OF_EVERY_RULE[] =
    "rule epochs batch seed shuffle validation train_limit test_limit translate rotate flip input_mean "
    "input_std readout preview probes noise occlusion layers activation output bias init init_std init_gain "
    "optimizer lr_w schedule warmup lr_final weight_decay l2 clip sgd_momentum adam_beta2 "
    "iterations lr_y momentum_y lambda_f lambda_b beta_c beta_r predictions feedback";

static const struct {
    const char *rule, *names;
} OF_ONE_RULE[] = {
    {"bpc", "test_iterations alpha_up alpha_down"},
    {"fipc3", "pretrain_share pretrain_batch alpha beta lr_regression lr_generation lr_classifier "
              "pretrain_momentum"},
    {"generative", "l1"},
    {"pc1", "backward_slope error_connections"},
    {"pc2", "variance target_margin"},
    {"pc2_decay", "settling activity_decay generate_iterations generate_lr generate_decay"},
    {"pcn", "cycles"},
};

bool released_names_default(const Rule *rule, const char *name) {
    for (size_t i = 0; i < COUNT_OF(OF_ONE_RULE); i++)
        if (strcmp(OF_ONE_RULE[i].rule, rule->name) == 0 && words_have(OF_ONE_RULE[i].names, name))
            return true;
    return words_have(OF_EVERY_RULE, name);
}

/* The trials of the released searches took MNIST's first 32 test images, which have no 8. They were judged on
 * validation, so they still serve. */
static bool is_released_trial(const json_t *settings) {
    return setting_is(settings, "data", "mnist") && setting_integer(settings, "test_limit") == 32 &&
           setting_integer(settings, "validation") > 0;
}

/* Changes an identity to the one under which a stored run is as good as a new one. */
void released_identity(const Learner *learner, json_t *identity) {
    const char *source = learner->rule->source;
    if (source)
        json_object_set_new(identity, "rule", json_string(digest_of(source, strlen(source)).hex));
    if (!is_released_trial(learner->settings))
        return;
    if (json_is_true(json_array_get(json_object_get(identity, "dealt"), 0)))
        json_object_set_new(identity, "dealt", json_pack("[bb]", true, false));
    else
        json_object_del(identity, "dealt");
}
