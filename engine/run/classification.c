/* The metrics of classifying: accuracy and loss. */
#include "run/measure.h"

#include <float.h>

enum { TOP = 5, FEW_CLASSES = 10 };

static bool is_cross_entropy(const json_t *settings) {
    const char *output = json_string_value(json_object_get(settings, "output"));
    return output && strcmp(output, "softmax") == 0;
}

static Answer answer_of(const float *outputs, int units, int label, bool cross_entropy) {
    Answer answer = {0};
    for (int unit = 0; unit < units; unit++) {
        const double error = (double)outputs[unit] - (unit == label);
        answer.loss += error * error / 2;
        /* Of equal outputs the first wins, as it does in a guess. */
        answer.rank += unit < label ? outputs[unit] >= outputs[label] : outputs[unit] > outputs[label];
    }
    /* Probabilities that have settled may be anything, and an explosion must still show. */
    if (cross_entropy && answer.loss <= EXPLODED_LOSS)
        answer.loss = log(1.0 / fmaxf(outputs[label], FLT_MIN));
    return answer;
}

void read_answers(const Readings *readings, Lane *lane) {
    const Run *run = readings->run;
    const int units = (int)shape_size(run_shape(run, run->plan.layers));
    const int *labels = run->subsets[readings->split].labels;
    const bool cross_entropy = is_cross_entropy(run->settings);
    float *outputs = host_of(run, lane);
    tensor_read(&lane->slice, lane->y[run->plan.layers], outputs);
    for (int n = 0, image = lane->slice.first; n < lane->slice.samples; n++, image++)
        readings->answers[image] = answer_of(outputs + (size_t)n * units, units,
                                             labels[position_at(readings->positions, image)], cross_entropy);
}

double mean_loss(const Readings *readings, const MetricPlace *at) {
    (void)at;
    double total = 0;
    for (int i = 0; i < readings->count; i++)
        total += readings->answers[i].loss;
    return total / readings->count;
}

/* On the images of the task that `at` numbers, or on all. */
static double accuracy(const Readings *readings, const MetricPlace *at) {
    const Run *run = readings->run;
    const Subset *subset = &run->subsets[readings->split];
    int correct = 0, count = 0;
    for (int i = 0; i < subset->count; i++)
        if (at->number <= 0 || run->tasks.classes[subset_class(subset, i)].task == at->number) {
            correct += subset->guesses[i] == subset->labels[i];
            count++;
        }
    return count ? 100.0 * correct / count : NAN;
}

static double top5_accuracy(const Readings *readings, const MetricPlace *at) {
    (void)at;
    int correct = 0;
    for (int i = 0; i < readings->count; i++)
        correct += readings->answers[i].rank < TOP;
    return 100.0 * correct / readings->count;
}

static const char *loss_unit(const json_t *settings) {
    return is_cross_entropy(settings) ? "cross-entropy" : "squared error";
}

static int next_task(const json_t *settings, int after) {
    Tasks tasks;
    const int next = after < 0 ? 1 : after + 1;
    return tasks_parse(settings, &tasks, &(Error){0}) && next <= tasks.count ? next : -1;
}

static bool trains(const MetricPlace *at) {
    return setting_integer(at->settings, "epochs") > 0;
}

static bool classifies(const MetricPlace *at) {
    return at->plan->classifies && (at->split != SPLIT_TRAIN || trains(at));
}

static bool classifies_held_out(const MetricPlace *at) {
    return classifies(at) && at->split != SPLIT_TRAIN;
}

static bool has_many_classes(const MetricPlace *at) {
    return classifies_held_out(at) && at->plan->classes > FEW_CLASSES;
}

static bool stops_early(const MetricPlace *at) {
    return at->split == SPLIT_VALIDATION && trains(at) && setting_integer(at->settings, "patience") > 0;
}

static const char IF_IT_CLASSIFIES[] = "if the rule classifies";

const MetricKind classification_metrics[] = {
    {"accuracy", "accuracy", "%", "%.2f", BETTER_HIGH, PERCENT,
     "The share of images whose largest output is their label's. On the training split, it is counted while "
     "the epoch trains, on the augmented images.",
     IF_IT_CLASSIFIES, .needs_labels = true, .headline = 1, .applies = classifies, .value = accuracy},
    {"error", "error", "%", "%.2f", BETTER_LOW, PERCENT, "100 minus the accuracy.", IF_IT_CLASSIFIES,
     .complement_of = "accuracy", .needs_labels = true},
    {"loss", "loss", "cross-entropy or squared error", "%.4f", BETTER_LOW, NOT_NEGATIVE,
     "The mean cross-entropy under output = softmax. Otherwise it is half the squared error against the "
     "one-hot label. On the training split, it is measured after the epoch and without augmentation. It then "
     "uses a fixed tenth of the images, but at least 100 and at most 1,000.",
     IF_IT_CLASSIFIES, .needs_labels = true, .unit_from = loss_unit, .applies = classifies,
     .value = mean_loss},
    {"accuracy_top5", "top-5 accuracy", "%", "%.2f", BETTER_HIGH, PERCENT,
     "The share of images whose label has one of the five largest outputs.",
     "if the rule classifies more than ten classes", .needs_labels = true, .guesses = TOP,
     .applies = has_many_classes, .value = top5_accuracy},
    {"accuracy_task#", "accuracy on task #", "%", "%.2f", BETTER_HIGH, PERCENT,
     "The accuracy on the images of one task. The answer is the largest of all outputs, including those of "
     "other tasks.",
     "with tasks", .needs_labels = true, .may_be_void = true, .depends_on = "tasks", .next_number = next_task,
     .applies = classifies_held_out, .value = accuracy},
    {"best_epoch", "best epoch", "", "%.1f", BETTER_NEITHER, NOT_NEGATIVE,
     "The epoch that did best on validation, whose weights the run keeps.", "with patience",
     .one_split = true, .at_the_end = true, .applies = stops_early},
    {0},
};
