#include "run/own_data.h"

#include <stdio.h>
#include <string.h>

bool own_data_has_hash(const json_t *record, const Dataset *data) {
    const char *hash = json_string_value(json_object_get(record, "data_hash"));
    return hash && strcmp(hash, data->hash.hex) == 0;
}

bool own_data_is_at(const char *folder, const char *path) {
    Error unused;
    json_auto_t *record = run_read_record(folder, &unused);
    json_auto_t *trained = record ? run_stored_settings(folder, NULL, NULL, &unused) : NULL;
    Dataset data;
    if (!trained || json_object_set_new(trained, "data", json_string_nocheck(path)) != 0 ||
        !dataset_read_like(trained, NULL, json_object_get(record, "column_names"), &data, &unused))
        return false;
    const bool same = dataset_complete(trained, &data, &unused) && own_data_has_hash(record, &data);
    dataset_free(&data);
    return same;
}

/* The first setting that differs from the run's and reads data with other pixels, or else picks other images.
 */
static const char *changed_setting(const json_t *trained, const json_t *settings, bool of_pixels) {
    for (const Setting *setting = data_settings; setting->name; setting++) {
        const bool picks =
            !(setting->traits & (READS_ANY_IMAGES | READS_FILES)) || strcmp(setting->name, "data_label") == 0;
        const json_t *before = json_object_get(trained, setting->name);
        if (picks != of_pixels && strcmp(setting->name, "data") != 0 &&
            !json_equal(before, json_object_get(settings, setting->name)))
            return setting->name;
    }
    return NULL;
}

static bool check_split(const char *folder, const json_t *record, const json_t *trained, json_t *settings,
                        Dataset *data, bool held_out_by_us, Error *error) {
    const char *name = setting_text(settings, "data"), *picker = changed_setting(trained, settings, false);
    if (own_data_has_hash(record, data))
        return true;
    if (!picker && changed_setting(trained, settings, true) && own_data_is_at(folder, name))
        return true;
    if (held_out_by_us && picker)
        return bad_input(error, "with another %s, images that the run trained on would be scored as tests",
                         picker);
    if (held_out_by_us)
        return bad_input(
            error,
            "%s has changed since the run, whose test images were drawn from it, so they can no "
            "longer be told from those that it trained on; put new images in a place of their own, "
            "and name that",
            name);
    snprintf(data->notice, sizeof data->notice, "The images are not those that the run had.%s",
             setting_integer(settings, "validation") ? " Its validation images are lost, and not measured."
                                                     : "");
    /* Only the test split is left to measure. */
    const char *skipped = setting_has_word(settings, "skip", "reconstructions") ? "reconstructions" : "";
    json_object_update_new(settings, json_pack("{si ss}", "validation", 0, "skip", skipped));
    return true;
}

bool own_data_load(const char *folder, json_t *settings, Dataset *data, Error *error) {
    json_auto_t *record = run_read_record(folder, error);
    json_auto_t *trained = record ? run_stored_settings(folder, NULL, NULL, error) : NULL;
    if (!trained)
        return false;
    const long long asked = setting_integer(settings, "validation"),
                    had = setting_integer(trained, "validation");
    if (asked > had)
        return bad_input(error,
                         "validation = %lld, but the run held out %lld images and trained on the others",
                         asked, had);
    if (!dataset_read_like(settings, NULL, json_object_get(record, "column_names"), data, error))
        return false;
    const bool held_out_by_us = data->test.count == 0 || (data->train.labels && !data->test.labels);
    if (dataset_complete(settings, data, error) &&
        check_split(folder, record, trained, settings, data, held_out_by_us, error))
        return true;
    dataset_free(data);
    return false;
}
