/* Training longer. A run's last checkpoint is taken before its last epoch is measured, so a run of more
 * epochs that goes on from it computes just what it would have computed from the start. */
#include "run/state.h"

#include "base/memory.h"
#include "base/setting_lists.h"

#include <stdlib.h>

bool config_can_be_longer(const json_t *settings, Error *error) {
    const Rule *rule = rule_find(settings, error);
    if (!rule)
        return false;
    if (setting_find(rule->settings, "epochs"))
        return bad_input(error, "rule %s reads epochs, so its first epochs may depend on how many follow",
                         rule->name);
    auto_free Setting *rows = config_rows(rule);
    for (const Setting *row = rows; row->name; row++)
        if (row->spans_run && config_meets(settings, row->spans_run)) {
            auto_free char *value = settings_text(json_object_get(settings, row->name));
            return bad_input(error, "with %s = %.100s, the first epochs depend on how many follow", row->name,
                             value);
        }
    return true;
}

/* A network is built for a whole list: for its largest count, and with less work if a factor is always 0. */
static bool builds_alike(const Setting *row, const json_t *one, const json_t *other) {
    const double first = setting_real(one, row->name), second = setting_real(other, row->name);
    return row->type == SETTING_INTEGER ? first == second : (first == 0) == (second == 0);
}

/* A rule in Lua is built for all of its epochs. With another value it may have other arrays, or learn weights
 * that then decay from the start. */
static bool records_alike(const Setting *row, const json_t *settings, int epochs) {
    json_auto_t *last = setting_in_epoch(settings, row->name, epochs);
    for (int epoch = epochs + 1; epoch <= setting_integer(settings, "epochs"); epoch++) {
        json_auto_t *later = setting_in_epoch(settings, row->name, epoch);
        if (!json_equal(later, last))
            return false;
    }
    return true;
}

json_t *config_shortened(const json_t *settings, int epochs, Error *error) {
    if (!config_can_be_longer(settings, error))
        return NULL;
    json_auto_t *given = json_deep_copy(settings);
    json_object_set_new(given, "epochs", json_integer(epochs));
    settings_keep_epochs(given, epochs, 0);
    json_auto_t *shorter = config_resolve(given, NULL, error);
    const Rule *rule = rule_find(settings, error);
    auto_free Setting *rows = config_rows(rule);
    for (const Setting *row = rows; shorter && row->name; row++) {
        if (!row->varies)
            continue;
        if (!builds_alike(row, settings, shorter)) {
            bad_input(error, "the later values of %s need a network that is built in another way", row->name);
            return NULL;
        }
        if (rule->record && setting_find(rule->settings, row->name) &&
            !records_alike(row, settings, epochs)) {
            bad_input(error, "with the later values of %s, rule %s may learn other weights", row->name,
                      rule->name);
            return NULL;
        }
    }
    return json_incref(shorter);
}

/* Its id is what `record` has, if the two differ only in their epochs. */
static bool plan_shorter(const Run *run, const json_t *record, RunPlan *plan, Error *error) {
    const json_t *stored = json_object_get(json_object_get(record, "settings"), "epochs");
    json_auto_t *shorter = config_shortened(run->settings, (int)json_integer_value(stored), error);
    return shorter && config_plan_from(shorter, run->data, NULL, plan, error);
}

bool longer_is_asked(const Run *run, const json_t *record) {
    const json_int_t epochs =
        json_integer_value(json_object_get(json_object_get(record, "settings"), "epochs"));
    return epochs > 0 && epochs < setting_integer(run->settings, "epochs");
}

Path longer_source(const char *folder) {
    const Path checkpoint = path_join(folder, CHECKPOINT_FILE);
    return path_exists(checkpoint.text) ? checkpoint : path_join(folder, CONTINUATION_FILE);
}

bool longer_check(const Run *run, const char *folder, const json_t *record, Error *error) {
    RunPlan shorter;
    if (!plan_shorter(run, record, &shorter, error))
        return false;
    if (!plan_has_id(&shorter, setting_text(record, "id")))
        return record_explain_difference(run, folder, record, error);
    const Outcome outcome = record_outcome(record);
    if (outcome == OUTCOME_DIVERGED || json_object_get(record, "diverged_in"))
        return bad_input(error, "it diverged, and more epochs would not change that");
    return outcome == OUTCOME_RUNNING || path_exists(longer_source(folder).text) ||
           bad_input(error, "it has no %s with the optimizer's state, as no run of an earlier version has",
                     CONTINUATION_FILE);
}
