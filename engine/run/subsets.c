/* Which images a run trains on and measures, and with which labels. */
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

/* Validation images are drawn, not cut from the end, which in a file sorted by class would be one class. */
static Subset validation_of(const json_t *settings, const Dataset *data) {
    Subset subset = all_of(&data->train);
    Random random = random_stream(0, RANDOM_SPLIT, 1, 0);
    subset.count = (int)setting_integer(settings, "validation");
    if (subset.count > 0)
        random_order(&random, subset.indices, data->train.count);
    return subset;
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
static bool limit_deals(const json_t *settings, const Dataset *data, Split split) {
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
static bool *deal(const Subset *subset, int wanted, int classes) {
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
    bool *dealt = deal(subset, wanted, run->data->classes);
    int *order = allocate(subset->count, sizeof(int));
    for (int i = 0, first = 0, rest = wanted; i < subset->count; i++)
        order[dealt[i] ? first++ : rest++] = i;
    free(dealt);
    return order;
}

static int images_per_class(const json_t *settings) {
    return (int)setting_integer(settings, "per_class");
}

/* How many images `per_class` takes, or 0 if a class has too few. */
static int count_few(const Subset *subset, int each, int classes, Error *error) {
    int *counts = count_by_class(subset, subset->count, classes), total = 0;
    for (int label = 0; label < classes; label++) {
        if (counts[label] > 0 && counts[label] < each) {
            total = bad_input(error, "per_class = %d, but class %d has only %d images to train on", each,
                              label, counts[label]);
            break;
        }
        total += counts[label] > 0 ? each : 0;
    }
    free(counts);
    return total;
}

/* A seed's smaller draw is part of its larger ones. */
static void draw_few(Subset *subset, int each, int classes, uint64_t seed) {
    int *order = allocate(subset->count, sizeof(int)), *taken = allocate(classes, sizeof(int));
    bool *kept = allocate(subset->count, sizeof(bool));
    Random random = random_stream(seed, RANDOM_FEW_SHOT, 0, 0);
    random_order(&random, order, subset->count);
    for (int i = 0; i < subset->count; i++)
        kept[order[i]] = taken[subset_class(subset, order[i])]++ < each;
    keep(subset, kept);
    free(order);
    free(taken);
}

static int plan_few(const json_t *settings, const Dataset *data, int available, Error *error) {
    const int each = images_per_class(settings);
    if (!data->train.labels)
        return (long long)each * data->classes <= available
                   ? each * data->classes
                   : bad_input(error, "per_class = %d is more than %d training images in %d classes can give",
                               each, available, data->classes);
    const Subset subset = candidates(settings, data, SPLIT_TRAIN);
    const int count = count_few(&subset, each, data->classes, error);
    free(subset.indices);
    return count;
}

bool subsets_plan(const json_t *settings, const Dataset *data, RunPlan *plan, Dealt *dealt, Error *error) {
    const long long held_out = setting_integer(settings, "validation");
    const long long train_limit = setting_integer(settings, "train_limit");
    const long long test_limit = setting_integer(settings, "test_limit");
    const bool trains = setting_integer(settings, "epochs") > 0;
    if (held_out > 0 && held_out > data->train.count - trains)
        return bad_input(error,
                         "validation = %lld leaves nothing to train on: the data has %d training images",
                         held_out, data->train.count);
    int available = data->train.count - (int)held_out;
    if (available == 0 && (trains || setting_is(settings, "fill", "mean")))
        return bad_input(error, "the data has no training images%s",
                         trains ? "" : ", which fill = mean needs");
    if (images_per_class(settings) && !(available = plan_few(settings, data, available, error)))
        return false;
    plan->validation_images = (int)held_out;
    plan->train_limited = train_limit > 0 && train_limit < available;
    plan->test_limited = test_limit > 0 && test_limit < data->test.count;
    plan->train_images = plan->train_limited ? (int)train_limit : available;
    plan->test_images = plan->test_limited ? (int)test_limit : data->test.count;
    *dealt = (Dealt){!images_per_class(settings) && limit_deals(settings, data, SPLIT_TRAIN),
                     limit_deals(settings, data, SPLIT_TEST)};
    return true;
}

/* A wrong label is any other class, within the task if there are tasks. */
static int mislabel(const Run *run, Random *random, int label) {
    const Tasks *tasks = &run->tasks;
    int wrong = label;
    if (!tasks->count)
        return run->data->classes < 2
                   ? label
                   : (label + 1 + random_below(random, run->data->classes - 1)) % run->data->classes;
    for (int other = 0, seen = 0; other < run->data->classes; other++)
        if (other != label && tasks->classes[other].task == tasks->classes[label].task &&
            random_below(random, ++seen) == 0)
            wrong = other;
    return wrong;
}

static void give_labels(const Run *run, Subset *subset, double noise) {
    const uint64_t seed = setting_integer(run->settings, "seed");
    subset->labels = allocate(subset->count, sizeof(int));
    subset->guesses = allocate(subset->count, sizeof(int));
    for (int i = 0; i < subset->count; i++) {
        int label = subset_class(subset, i);
        if (noise > 0) {
            Random random = random_stream(seed, RANDOM_LABEL_NOISE, 0, subset->indices[i]);
            label = random_uniform(&random, 0, 1) < noise ? mislabel(run, &random, label) : label;
        }
        subset->labels[i] = run->tasks.count ? run->tasks.classes[label].output : label;
    }
}

bool subsets_create(Run *run, Error *error) {
    const json_t *settings = run->settings;
    const Dataset *data = run->data;
    Subset *train = &run->subsets[SPLIT_TRAIN], *test = &run->subsets[SPLIT_TEST];
    *train = candidates(settings, data, SPLIT_TRAIN);
    *test = candidates(settings, data, SPLIT_TEST);
    run->subsets[SPLIT_VALIDATION] = validation_of(settings, data);
    const int each = images_per_class(settings);
    if (each)
        draw_few(train, each, data->classes, setting_integer(settings, "seed"));
    if (each || limit_deals(settings, data, SPLIT_TRAIN))
        keep(train, deal(train, run->plan.train_images, data->classes));
    if (limit_deals(settings, data, SPLIT_TEST))
        keep(test, deal(test, run->plan.test_images, data->classes));
    train->count = run->plan.train_images;
    test->count = run->plan.test_images;
    if (!tasks_parse(settings, &run->tasks, error))
        return false;
    for (Split split = 0; split < SPLIT_COUNT; split++)
        give_labels(run, &run->subsets[split],
                    split == SPLIT_TRAIN ? setting_real(settings, "label_noise") : 0);
    return true;
}

void subsets_destroy(Run *run) {
    for (Subset *subset = run->subsets; subset < run->subsets + SPLIT_COUNT; subset++) {
        free(subset->indices);
        free(subset->labels);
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
