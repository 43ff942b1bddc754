/* The order of an epoch, and one batch of training. */
#include "run/state.h"

#include "base/random.h"
#include "learn/optimizer.h"

/* A schedule starts again with each turn of a task, or the last task would get only its tail. */
static Span turn_at(const Run *run, int epoch) {
    const int task = tasks_in_epoch(&run->tasks, run->settings, epoch);
    int first = epoch, last = epoch;
    while (first > 1 && tasks_in_epoch(&run->tasks, run->settings, first - 1) == task)
        first--;
    while (last < run->learner.clock.epochs && tasks_in_epoch(&run->tasks, run->settings, last + 1) == task)
        last++;
    return (Span){first, last - first + 1, train_batches(run)};
}

int train_images_used(const Run *run, int images) {
    return setting_flag(run->settings, "drop_last") && images > run->batch ? images - images % run->batch
                                                                           : images;
}

void train_begin_epoch(Run *run) {
    const Subset *subset = &run->subsets[SPLIT_TRAIN];
    const int epoch = run->epochs_done + 1;
    Random random = random_stream(setting_integer(run->settings, "seed"), RANDOM_SHUFFLE, epoch, 0);
    if (setting_flag(run->settings, "shuffle"))
        random_order(&random, run->order, subset->count);
    else
        for (int i = 0; i < subset->count; i++)
            run->order[i] = i;
    const int task = run->tasks.count ? tasks_in_epoch(&run->tasks, run->settings, epoch) : 0;
    run->epoch_images = 0;
    for (int i = 0; i < subset->count; i++)
        if (!task || run->tasks.classes[subset_class(subset, run->order[i])].task == task)
            run->order[run->epoch_images++] = run->order[i];
    run->epoch_images = train_images_used(run, run->epoch_images);
    if (task && !setting_is(run->settings, "schedule", "constant"))
        optimizer_set_span(&run->learner, turn_at(run, epoch));
}

int train_batches(const Run *run) {
    return (int)(((long long)run->epoch_images + run->batch - 1) / run->batch);
}

static const int *batch_positions(const Run *run) {
    return run->order + (size_t)run->tally.batches_done * run->batch;
}

static void train_slice(void *context, const Slice *slice) {
    const Run *run = context;
    Lane *lane = learner_lane(&run->learner, slice);
    feed_training(run, lane, batch_positions(run), true);
    lane->guesses = run->guesses + slice->first;
    learner_step(lane);
    lane->guesses = NULL;
}

bool train_batch(Run *run) {
    Learner *learner = &run->learner;
    const BackendFacts *facts = backend_facts(run_backend(run));
    const Subset *subset = &run->subsets[SPLIT_TRAIN];
    const int left = run->epoch_images - run->tally.batches_done * run->batch;
    const int samples = left < run->batch ? left : run->batch;
    learner->clock.batch = run->tally.batches_done + 1;
    for (Split split = 0; split < SPLIT_COUNT; split++)
        run->subsets[split].guessed = false;
    for (int i = 0; i < facts->lanes; i++)
        learner->lanes[i].pass.multiply_adds = 0;

    backend_for_slices(run_backend(run), samples, facts->capacity, train_slice, run);
    learner_end_batch(learner, samples);
    backend_collect(run_backend(run));

    for (int i = 0; i < facts->lanes; i++)
        run->tally.operations += learner->lanes[i].pass.multiply_adds;
    for (int n = 0; n < samples; n++) {
        if (run->guesses[n] == NO_GUESS)
            return false;
        run->tally.correct += run->guesses[n] == subset->labels[batch_positions(run)[n]];
    }
    run->tally.batches_done++;
    return true;
}
