/* Adam and ReLU magnify rounding from one step to the next. So every step here starts from the same weights,
 * which also lets us jump to the run's later steps. Only the second inherits the optimizer's moments:
 * otherwise one unit that rounding may switch would blur all the steps after it. */
#include "run/first_steps.h"

#include "base/memory.h"
#include "base/random.h"
#include "run/state.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum { EARLY_STEPS = 3, SHOWN_IMAGES = 8 };
static const double LATER_SHARE = 0.6; /* of the run: a schedule has moved, and has not reached 0 */

/* Two more copies of the run have their weights moved by more than rounding would, in opposite directions. If
 * rounding can switch a unit on or off, one of them does. */
enum { COPIES = 3 };
static const double JITTERS[COPIES] = {0, 1e-5, -1e-5};

typedef struct {
    Run *run;
    ArrayFile weights; /* that every step starts from */
    ArrayFile fresh;   /* the same with moments, which are zero */
    ArrayFile seen;    /* the latest step's arrays */
} Copy;

typedef struct {
    Copy copies[COPIES];
    int count, direction;
    json_t *rows;
} Watch;

/* Keyed by name, so that the order of the arrays does not matter. */
static Random stream_of(const NamedArray *array, int use) {
    const Digest name = digest_of(array->name, strlen(array->name));
    uint64_t key;
    memcpy(&key, name.hex, sizeof key);
    return random_stream(key, RANDOM_TEST, use, 0);
}

/* Zeros and ones, as biases and gains start, would hide faults and leave units exactly at a ReLU's kink. */
static void disturb(NamedArray *array, double jitter, int direction) {
    Random random = stream_of(array, 0), signs = stream_of(array, 1 + direction);
    for (float *w = array->values; w < array->values + array->count; w++) {
        const double draw = random_uniform(&random, -1, 1), sign = random_bits(&signs) & 1 ? 1 : -1;
        const double moved = *w == 0 ? 0.01 * draw : *w * (1 + 0.1 * draw);
        *w = (float)(moved * (1 + sign * jitter));
    }
}

/* The root mean square of a - b. `b` may be NULL. */
static double distance(const NamedArray *a, const NamedArray *b) {
    double squares = 0;
    for (size_t i = 0; i < a->count; i++) {
        const double difference = (double)a->values[i] - (b ? b->values[i] : 0);
        squares += difference * difference;
    }
    return sqrt(squares / (double)a->count);
}

/* The weights that `array` is a change of, or a moment of; NULL if there are none. */
static const NamedArray *weights_behind(const Copy *copy, const NamedArray *array) {
    char name[sizeof array->name];
    memcpy(name, array->name, sizeof name);
    char *dot = strrchr(name, '.');
    if (dot && !array_file_find(&copy->weights, name))
        *dot = '\0';
    return array_file_find(&copy->weights, name);
}

/* Even moments are Adam's squares, which show in the change. */
static bool is_square(const NamedArray *array) {
    const char *dot = strrchr(array->name, '.');
    return dot && (strcmp(dot, ".m2") == 0 || strcmp(dot, ".m4") == 0);
}

static bool add_row(Watch *watch, long long step, int index, Error *error) {
    const Copy *plain = &watch->copies[0];
    const NamedArray *array = &plain->seen.arrays[index], *weights = weights_behind(plain, array);
    Random random = stream_of(array, 1);
    double along = 0, across = 0;
    for (size_t i = 0; i < array->count; i++) {
        along += weights && weights->values[i] < 0 ? -array->values[i] : array->values[i];
        across += random_bits(&random) & 1 ? -array->values[i] : array->values[i];
    }
    const bool is_change = weights && strcmp(weights->name, array->name) == 0;
    double rounding = is_change ? FLT_EPSILON / 4 * distance(weights, NULL) : 0;
    for (int c = 1; c < watch->count; c++)
        rounding = fmax(rounding, distance(array, &watch->copies[c].seen.arrays[index]));
    const double size = distance(array, NULL), root = sqrt((double)array->count);
    if (!isfinite(size + rounding))
        return failure(error, "%s is not finite at step %lld", array->name, step);
    json_array_append_new(watch->rows, json_pack("{sI ss sf sf sf sf}", "step", (json_int_t)step, "array",
                                                 array->name, "size", size, "along", along / root, "across",
                                                 across / root, "rounding", rounding));
    return true;
}

static bool add_rows(Watch *watch, long long step, Error *error) {
    const ArrayFile *seen = &watch->copies[0].seen;
    for (int i = 0; i < seen->count; i++)
        if (!is_square(&seen->arrays[i]) && !add_row(watch, step, i, error))
            return false;
    for (int c = 0; c < watch->count; c++)
        array_file_free(&watch->copies[c].seen);
    return true;
}

static bool look(Copy *copy, const char *name, View view, int layer, Error *error) {
    const int all = run_images(copy->run, SPLIT_TEST), count = all < SHOWN_IMAGES ? all : SHOWN_IMAGES;
    if (count == 0 || layer == 0)
        return true;
    const size_t size = count * shape_size(run_shape(copy->run, view == VIEW_ACTIVITY ? layer : 1));
    const Inspection asked = {.split = SPLIT_TEST, .count = count, .view = view, .layer = layer};
    return run_inspect(copy->run, &asked, array_file_add(&copy->seen, name, 1, &size), error);
}

static bool start(Copy *copy, double jitter, int direction, Error *error) {
    Run *run = copy->run;
    Network *network = &run->learner.network;
    network_export(network, false, &copy->seen);
    network_export(network, false, &copy->weights);
    for (int i = 0; i < copy->weights.count; i++)
        disturb(&copy->weights.arrays[i], jitter, direction);
    if (!network_import(network, false, &copy->weights, error))
        return false;
    network_export(network, true, &copy->fresh);
    return look(copy, "outputs", VIEW_ACTIVITY, run->plan.layers, error) &&
           look(copy, "reconstructions", VIEW_RECONSTRUCTION, run->plan.reconstructs, error);
}

/* Steps count as the schedule does, although an epoch of one task has fewer. */
static bool go_to(Run *run, long long step, Error *error) {
    Clock *clock = &run->learner.clock;
    run->epochs_done = (int)((step - 1) / clock->batches);
    clock->epoch = run->epochs_done + 1;
    train_begin_epoch(run);
    run->tally = (Tally){.batches_done = (int)((step - 1) % clock->batches % train_batches(run))};
    clock->batch = run->tally.batches_done;
    if (clock->updates < step - 1)
        clock->updates = step - 1;
    return learner_refresh(&run->learner, error);
}

/* Adam moves a weight by a whole step even where the gradient's sign is mere rounding. So an entry counts
 * less where its gradient is below the array's root mean square. */
static void discount(NamedArray *change, const NamedArray *gradient) {
    const double size = distance(gradient, NULL);
    for (size_t i = 0; size > 0 && i < change->count; i++)
        change->values[i] *= (float)fmin(1, fabsf(gradient->values[i]) / size);
}

static bool take_step(Copy *copy, long long step, Error *error) {
    Network *network = &copy->run->learner.network;
    const bool inherits = step == 2;
    if (!go_to(copy->run, step, error) ||
        !network_import(network, !inherits, inherits ? &copy->weights : &copy->fresh, error))
        return false;
    if (!train_batch(copy->run))
        return failure(error, "the output is not finite at step %lld", step);
    network_export(network, true, &copy->seen);
    NamedArray *array = copy->seen.arrays; /* each parameter, and then its moments */
    const NamedArray *before = copy->weights.arrays;
    each_parameter (p, network) {
        for (size_t i = 0; i < array->count; i++)
            array->values[i] -= before->values[i];
        for (int square = 2; square <= p->spec.moments; square += 2)
            discount(array, &array[square - 1]);
        array += 1 + p->spec.moments;
        before++;
    }
    return true;
}

static long long step_after(long long step, const Clock *clock) {
    const long long last = (long long)clock->epochs * clock->batches;
    const long long later = (long long)(LATER_SHARE * (double)last);
    if (step == last)
        return 0;
    return step < EARLY_STEPS ? step + 1 : step < later ? later : last;
}

static bool follow(Watch *watch, const json_t *settings, const Dataset *data, Error *error) {
    for (int c = 0; c < watch->count && c < COPIES; c++) {
        watch->copies[c].run = run_open(settings, data, NULL, error);
        if (!watch->copies[c].run || !start(&watch->copies[c], JITTERS[c], watch->direction, error))
            return false;
    }
    if (!add_rows(watch, 0, error))
        return false;
    const Clock *clock = &watch->copies[0].run->learner.clock;
    for (long long step = step_after(0, clock); step > 0; step = step_after(step, clock)) {
        for (int c = 0; c < watch->count; c++)
            if (!take_step(&watch->copies[c], step, error))
                return false;
        if (!add_rows(watch, step, error))
            return false;
    }
    return true;
}

json_t *first_steps(const json_t *settings, const Dataset *data, int direction, Error *error) {
    json_auto_t *rows = json_array();
    Watch watch = {.count = direction ? COPIES : 1, .direction = direction, .rows = rows};
    const bool followed = follow(&watch, settings, data, error);
    for (Copy *copy = watch.copies; copy < watch.copies + watch.count && copy->run; copy++) {
        run_close(copy->run);
        array_file_free(&copy->weights);
        array_file_free(&copy->fresh);
        array_file_free(&copy->seen);
    }
    return followed ? json_incref(rows) : NULL;
}
