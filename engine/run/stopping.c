/* Early stopping: the run ends with the weights of the epoch that did best on validation. */
#include "run/state.h"

#include <assert.h>

bool stopping_check(const json_t *settings, const RunPlan *plan, Error *error) {
    if (setting_integer(settings, "patience") == 0 || setting_integer(settings, "epochs") == 0)
        return true;
    if (plan->validation_images == 0)
        return bad_input(error, "patience needs images to judge by; hold some out with validation = N");
    const bool on_psnr = setting_is(settings, "stop_on", "psnr");
    return (on_psnr ? plan->reconstructs != 0 : plan->classifies) ||
           bad_input(error, "stop_on = %s, but rule %s does not %s", setting_text(settings, "stop_on"),
                     setting_text(settings, "rule"), on_psnr ? "reconstruct" : "classify");
}

bool stopping_is_due(Run *run) {
    const int layer = setting_is(run->settings, "stop_on", "psnr") ? run->plan.layers : 0;
    const double value =
        metrics_last(&run->metrics, SPLIT_VALIDATION, setting_text(run->settings, "stop_on"), layer);
    const double score = setting_is(run->settings, "stop_on", "loss") ? -value : value;
    if (run->best.epoch == 0 || score > run->best.score) {
        array_file_free(&run->best.weights);
        run->best = (Best){run->epochs_done, score};
        run_export_weights(run, &run->best.weights);
    }
    return run->epochs_done - run->best.epoch >= setting_integer(run->settings, "patience");
}

void stopping_restore_best(Run *run) {
    Error error;
    const bool fits = network_import(&run->learner.network, false, &run->best.weights, &error);
    assert(fits); /* they are this network's own, and a checkpoint has a checksum */
    (void)fits;
    metrics_add(&run->metrics, run->epochs_done, SPLIT_VALIDATION, "best_epoch", 0, run->best.epoch);
}
