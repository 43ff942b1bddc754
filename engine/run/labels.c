/* The labels that a run is shown: the outputs that stand for classes, wrong labels, and too few. */
#include "run/state.h"

#include "base/memory.h"
#include "base/random.h"

#include <stdlib.h>

static bool check_unlabelled(const Learner *learner, Error *error) {
    static const char *const need_labels[] = {"per_class", "labels_per_class", "label_noise", "linear_probe"};
    const json_t *settings = learner->settings;
    if (learner->classifies || learner->needs_labels)
        return bad_input(error,
                         "rule %s needs labels, and data_label is none; give it labels, or choose a rule "
                         "whose last layer is latent, such as generative",
                         learner->rule->name);
    for (size_t i = 0; i < COUNT_OF(need_labels); i++)
        if (setting_real(settings, need_labels[i]) != 0)
            return bad_input(error, "%s needs labels, and data_label is none", need_labels[i]);
    return !setting_text(settings, "tasks")[0] ||
           bad_input(error, "tasks needs labels, and data_label is none");
}

bool labels_plan(const Learner *learner, const Dataset *data, RunPlan *plan, Error *error) {
    if (data->unlabelled)
        return check_unlabelled(learner, error);
    if (setting_real(learner->settings, "label_noise") == 0)
        return true;
    auto_free int *counts = images_by_class(&data->train, data->classes);
    bool has_gaps = false;
    for (int label = 0; data->train.labels && label < data->classes; label++)
        has_gaps |= counts[label] == 0;
    if (has_gaps)
        mends_note(&plan->mends, "label noise among the classes that exist");
    return true;
}

/* The classes that have training images, in order. */
typedef struct {
    int count, *labels;
    int *ranks; /* by label, its place among them */
} Classes;

static Classes classes_of(const Dataset *data) {
    Classes classes = {0, allocate(data->classes, sizeof(int)), images_by_class(&data->train, data->classes)};
    for (int label = 0; label < data->classes; label++)
        if (classes.ranks[label] > 0) {
            classes.ranks[label] = classes.count;
            classes.labels[classes.count++] = label;
        }
    return classes;
}

/* A wrong label is any other class, within the task if there are tasks. */
static int mislabel(const Tasks *tasks, const Classes *classes, Random *random, int label) {
    if (classes->count < 2)
        return label;
    if (!tasks->count) {
        const int ahead = 1 + random_below(random, classes->count - 1);
        return classes->labels[(classes->ranks[label] + ahead) % classes->count];
    }
    int wrong = label, rivals = 0;
    for (const int *other = classes->labels; other < classes->labels + classes->count; other++) {
        const bool rival = *other != label && tasks->classes[*other].task == tasks->classes[label].task;
        if (rival && random_below(random, ++rivals) == 0)
            wrong = *other;
    }
    return wrong;
}

void labels_give(Run *run, Split split) {
    Subset *subset = &run->subsets[split];
    const uint64_t seed = setting_integer(run->settings, "seed");
    const double noise = split == SPLIT_TRAIN ? setting_real(run->settings, "label_noise") : 0;
    const Classes classes = noise > 0 ? classes_of(run->data) : (Classes){0};
    subset->labels = allocate(subset->count, sizeof(int));
    for (int i = 0; i < subset->count; i++) {
        int label = subset_class(subset, i);
        Random random = random_stream(seed, RANDOM_LABEL_NOISE, 0, subset->indices[i]);
        if (noise > 0 && random_uniform(&random, 0, 1) < noise)
            label = mislabel(&run->tasks, &classes, &random, label);
        subset->labels[i] = run->tasks.count ? run->tasks.classes[label].output : label;
    }
    free(classes.labels);
    free(classes.ranks);
}
