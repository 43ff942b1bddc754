/* Which images a run trains on and measures. */
#include "run/state.h"

#include "base/memory.h"
#include "base/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static Subset all_of(const Images *images) {
    Subset subset = {images, images->count, allocate(images->count, sizeof(int))};
    for (int i = 0; i < images->count; i++)
        subset.indices[i] = i;
    return subset;
}

/* Frees `kept`. */
static void keep(Subset *subset, bool *kept) {
    const int before = subset->count;
    subset->count = 0;
    for (int i = 0; i < before; i++)
        if (kept[i])
            subset->indices[subset->count++] = subset->indices[i];
    free(kept);
}

static int *count_by_class(const Subset *subset, int first_images, int classes) {
    int *counts = allocate(classes, sizeof(int));
    for (int i = 0; i < first_images; i++)
        counts[subset_class(subset, i)]++;
    return counts;
}

/* Validation images are drawn, not cut from the end, which in a file sorted by class would be one class.
 * `spared` gets what images_spare_classes returns. A known set is planned without its labels, and has no rare
 * class. */
static Subset draw_validation(const json_t *settings, const Dataset *data, int *spared) {
    Subset subset = all_of(&data->train);
    Random random = random_stream(0, RANDOM_SPLIT, 1, 0);
    subset.count = (int)setting_integer(settings, "validation");
    *spared = 0;
    if (subset.count == 0)
        return subset;
    random_order(&random, subset.indices, data->train.count);
    if (data->train.labels && !dataset_is_known(setting_text(settings, "data")))
        *spared = images_spare_classes(&data->train, data->classes, subset.indices, subset.count);
    return subset;
}

static Subset validation_of(const json_t *settings, const Dataset *data) {
    return draw_validation(settings, data, &(int){0});
}

/* What a split has before `per_class` and the limits. */
static Subset candidates(const json_t *settings, const Dataset *data, Split split) {
    if (split == SPLIT_TEST)
        return all_of(&data->test);
    Subset subset = all_of(&data->train), held_out = validation_of(settings, data);
    bool *kept = memset(allocate(subset.count, sizeof(bool)), true, subset.count * sizeof(bool));
    for (int i = 0; i < held_out.count; i++)
        kept[held_out.indices[i]] = false;
    keep(&subset, kept);
    free(held_out.indices);
    return subset;
}

/* Whether the first images have every class that there is room for, each within chance of its share. */
static bool first_are_fair(const Subset *subset, int wanted, int classes) {
    int *all = count_by_class(subset, subset->count, classes),
        *first = count_by_class(subset, wanted, classes);
    int existing = 0, present = 0;
    bool fair = true;
    for (int label = 0; label < classes; label++) {
        const double share = (double)all[label] / subset->count;
        const double deviation = sqrt(wanted * share * (1 - share) * (1 - (double)wanted / subset->count));
        fair &= fabs(first[label] - wanted * share) <= 1 + 3 * deviation;
        existing += all[label] > 0;
        present += first[label] > 0;
    }
    free(all);
    free(first);
    return fair && (present == existing || present == wanted);
}

/* MNIST's first 8 is its 62nd test image. */
bool test_limit_lacks_a_digit(const json_t *settings) {
    const long long limit = setting_integer(settings, "test_limit");
    return setting_is(settings, "data", "mnist") && limit > 0 && limit < 62;
}

/* Known sets are shuffled, and their runs are identified without the files. So their first images stay, as in
 * other people's subsets, unless those are only a handful for each class. */
static bool limit_stratifies(const json_t *settings, const Dataset *data, Split split) {
    enum { HANDFUL = 3 };
    const Images *images = split == SPLIT_TEST ? &data->test : &data->train;
    const long long limit = setting_integer(settings, split == SPLIT_TEST ? "test_limit" : "train_limit");
    const long long held_out = split == SPLIT_TEST ? 0 : setting_integer(settings, "validation");
    if (limit == 0 || limit >= images->count - held_out)
        return false;
    if (dataset_is_known(setting_text(settings, "data")))
        return limit <= (long long)HANDFUL * data->classes ||
               (split == SPLIT_TEST && test_limit_lacks_a_digit(settings));
    if (!images->labels) /* a description from before limits looked at classes */
        return false;
    const Subset subset = candidates(settings, data, split);
    const bool fair = first_are_fair(&subset, (int)limit, data->classes);
    free(subset.indices);
    return !fair;
}

typedef struct {
    double turn;
    int position;
} Claim;

static int by_turn(const void *one, const void *other) {
    const Claim *a = one, *b = other;
    return a->turn != b->turn ? (a->turn > b->turn) - (a->turn < b->turn) : a->position - b->position;
}

/* One image of each class, and then the rest in proportion, as Sainte-Laguë gives out seats. */
static bool *stratify(const Subset *subset, int wanted, int classes) {
    int *all = count_by_class(subset, subset->count, classes), *seen = allocate(classes, sizeof(int));
    Claim *claims = allocate(subset->count, sizeof *claims);
    for (int i = 0; i < subset->count; i++) {
        const int label = subset_class(subset, i), earlier = seen[label]++;
        claims[i] = (Claim){earlier ? (earlier + 0.5) / all[label] : -all[label], i};
    }
    qsort(claims, subset->count, sizeof *claims, by_turn);
    bool *kept = allocate(subset->count, sizeof(bool));
    for (int i = 0; i < wanted; i++)
        kept[claims[i].position] = true;
    free(claims);
    free(seen);
    free(all);
    return kept;
}

int *subset_fair_order(const Run *run, const Subset *subset, int wanted) {
    if (wanted == 0 || wanted >= subset->count || dataset_is_known(setting_text(run->settings, "data")) ||
        first_are_fair(subset, wanted, run->data->classes))
        return NULL;
    bool *sampled = stratify(subset, wanted, run->data->classes);
    int *order = allocate(subset->count, sizeof(int));
    for (int i = 0, first = 0, rest = wanted; i < subset->count; i++)
        order[sampled[i] ? first++ : rest++] = i;
    free(sampled);
    return order;
}

/* How many images `key` takes, with that many of each class; or 0 if a class has too few. */
static int count_few(const json_t *settings, const char *key, const Dataset *data, const Subset *subset,
                     Error *error) {
    const int each = (int)setting_integer(settings, key);
    auto_free int *counts = count_by_class(subset, subset->count, data->classes);
    auto_free int *in_data = images_by_class(&data->train, data->classes);
    int total = 0;
    for (int label = 0; label < data->classes; label++) {
        if (in_data[label] > 0 && counts[label] < each)
            return bad_input(error, "%s = %d, but class %d has only %d images to train on", key, each, label,
                             counts[label]);
        total += in_data[label] > 0 ? each : 0;
    }
    return total;
}

/* By position, whether it is drawn; to be freed. A seed's smaller draw is part of its larger ones. */
static bool *draw_few(const json_t *settings, const char *key, const Subset *subset, int classes) {
    const long long each = setting_integer(settings, key);
    auto_free int *order = allocate(subset->count, sizeof(int));
    auto_free int *taken = allocate(classes, sizeof(int));
    bool *drawn = allocate(subset->count, sizeof(bool));
    Random random = random_stream(setting_integer(settings, "seed"), RANDOM_FEW_SHOT, 0, 0);
    random_order(&random, order, subset->count);
    for (int i = 0; i < subset->count; i++)
        drawn[order[i]] = taken[subset_class(subset, order[i])]++ < each;
    return drawn;
}

/* After `per_class` and `train_limit`. */
static Subset training_of(const json_t *settings, const Dataset *data) {
    Subset subset = candidates(settings, data, SPLIT_TRAIN);
    const bool few = setting_integer(settings, "per_class") > 0;
    if (few)
        keep(&subset, draw_few(settings, "per_class", &subset, data->classes));
    const long long limit = setting_integer(settings, "train_limit");
    if (limit == 0 || limit >= subset.count)
        return subset;
    if (few || limit_stratifies(settings, data, SPLIT_TRAIN))
        keep(&subset, stratify(&subset, (int)limit, data->classes));
    subset.count = (int)limit;
    return subset;
}

/* As count_few, for `per_class` or `labels_per_class`, from data that may be a description. */
static int plan_few(const json_t *settings, const char *key, const Dataset *data, int available,
                    Error *error) {
    const long long each = setting_integer(settings, key);
    if (!data->train.labels)
        return each * data->classes <= available
                   ? (int)each * data->classes
                   : bad_input(error, "%s = %lld is more than %d training images in %d classes can give", key,
                               each, available, data->classes);
    const Subset subset =
        strcmp(key, "per_class") == 0 ? candidates(settings, data, SPLIT_TRAIN) : training_of(settings, data);
    const int count = count_few(settings, key, data, &subset, error);
    free(subset.indices);
    return count;
}

static bool plan_validation(const json_t *settings, const Dataset *data, RunPlan *plan, Error *error) {
    const long long held_out = setting_integer(settings, "validation");
    const bool trains = setting_integer(settings, "epochs") > 0;
    if (held_out > 0 && held_out > data->train.count - trains)
        return bad_input(error,
                         "validation = %lld leaves nothing to train on: the data has %d training images",
                         held_out, data->train.count);
    int spared;
    free(draw_validation(settings, data, &spared).indices);
    if (spared < 0 && trains)
        return bad_input(error, "validation = %lld of %d training images leaves some class none to train on",
                         held_out, data->train.count);
    if (spared > 0)
        mends_note(&plan->mends, "validation spares rare classes");
    plan->validation_images = (int)held_out;
    return true;
}

bool subsets_plan(const Learner *learner, const Dataset *data, RunPlan *plan, Stratified *stratified,
                  Error *error) {
    const json_t *settings = learner->settings;
    const long long train_limit = setting_integer(settings, "train_limit");
    const long long test_limit = setting_integer(settings, "test_limit");
    const bool trains = setting_integer(settings, "epochs") > 0,
               few = setting_integer(settings, "per_class") > 0;
    if (!feed_check(settings, data->shape, error) || !plan_validation(settings, data, plan, error))
        return false;
    int available = data->train.count - plan->validation_images;
    if (available == 0 && (trains || setting_is(settings, "fill", "mean")))
        return bad_input(error, "the data has no training images%s",
                         trains ? "" : ", which fill = mean needs");
    if (few && !(available = plan_few(settings, "per_class", data, available, error)))
        return false;
    plan->train_limited = train_limit > 0 && train_limit < available;
    plan->test_limited = test_limit > 0 && test_limit < data->test.count;
    plan->train_images = plan->train_limited ? (int)train_limit : available;
    plan->test_images = plan->test_limited ? (int)test_limit : data->test.count;
    *stratified = (Stratified){!few && limit_stratifies(settings, data, SPLIT_TRAIN),
                               limit_stratifies(settings, data, SPLIT_TEST)};
    if (setting_integer(settings, "labels_per_class") == 0)
        return true;
    const int labelled = plan_few(settings, "labels_per_class", data, plan->train_images, error);
    plan->train_images = learner->needs_labels ? labelled : plan->train_images;
    return labelled > 0;
}

/* A rule that can learn nothing from an image without a label is not given one. */
static void withhold_labels(Run *run) {
    Subset *train = &run->subsets[SPLIT_TRAIN];
    bool *labelled = draw_few(run->settings, "labels_per_class", train, run->data->classes);
    if (run->learner.needs_labels)
        keep(train, labelled);
    else
        train->labelled = labelled;
}

bool subsets_create(Run *run, Error *error) {
    const json_t *settings = run->settings;
    const Dataset *data = run->data;
    Subset *test = &run->subsets[SPLIT_TEST];
    run->subsets[SPLIT_TRAIN] = training_of(settings, data);
    run->subsets[SPLIT_VALIDATION] = validation_of(settings, data);
    *test = all_of(&data->test);
    if (limit_stratifies(settings, data, SPLIT_TEST))
        keep(test, stratify(test, run->plan.test_images, data->classes));
    test->count = run->plan.test_images;
    if (setting_integer(settings, "labels_per_class") > 0)
        withhold_labels(run);
    if (!tasks_parse(settings, &run->tasks, error))
        return false;
    for (Split split = 0; split < SPLIT_COUNT; split++) {
        labels_give(run, split);
        run->subsets[split].guesses = allocate(run->subsets[split].count, sizeof(int));
    }
    return true;
}

void subsets_destroy(Run *run) {
    for (Subset *subset = run->subsets; subset < run->subsets + SPLIT_COUNT; subset++) {
        free(subset->indices);
        free(subset->labels);
        free(subset->labelled);
        free(subset->guesses);
    }
}

uint8_t *subset_mean(const Run *run, const Subset *subset, int label) {
    const size_t size = shape_size(run->data->shape);
    uint64_t *sums = allocate(size, sizeof *sums), count = 0;
    for (int n = 0; n < subset->count; n++) {
        if (label >= 0 && subset->labels[n] != label)
            continue;
        const uint8_t *pixels = subset_pixels(run, subset, n);
        for (size_t i = 0; i < size; i++)
            sums[i] += pixels[i];
        count++;
    }
    uint8_t *mean = count ? allocate(size, 1) : NULL;
    for (size_t i = 0; mean && i < size; i++)
        mean[i] = (uint8_t)((sums[i] + count / 2) / count);
    free(sums);
    return mean;
}
