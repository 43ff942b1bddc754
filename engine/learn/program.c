/* Replaying a recording. */
#include "learn/program.h"

#include "base/random.h"
#include "learn/optimizer.h"

#include <math.h>

typedef struct Kept {
    struct Kept *next;
    Tensor *tensor;
} Kept;

typedef struct {
    Tensor **tensors; /* by number */
    Kept **kept;      /* by shape, from -L: all that were ever made, for later recordings to use */
    Weights **arrays; /* by number */
    bool *keeps;      /* by array: whether the step gives it to net.keep */

    /* For one replay. */
    Watcher *watcher;
    int watched;
    uint64_t *keys; /* by sample, as they were before dropout drew from them */

    /* Room for a number of each sample. */
    uint64_t *draw_keys;
    double *sums;
} Machine;

static Shape shape_numbered(const Learner *learner, int number) {
    if (number > 0)
        return shape_at(learner, number);
    return (Shape){number < 0 ? (int)shape_size(shape_at(learner, -number)) : 1, 1, 1};
}

static void provide_tensors(Lane *lane, Machine *machine, const Recording *recording) {
    Backend *backend = lane->learner->network.backend;
    Kept ***unused = lane_allocate(lane, 2 * lane->L + 1, sizeof *unused);
    for (int i = 0; i <= 2 * lane->L; i++)
        unused[i] = &machine->kept[i];
    machine->tensors = lane_allocate(lane, recording->tensors + 1, sizeof(Tensor *));
    machine->tensors[TENSOR_IMAGE] = lane->image;
    machine->tensors[TENSOR_LABEL] = lane->label;
    for (int number = TENSOR_LABEL + 1; number <= recording->tensors; number++) {
        const int shape = recording->shapes[number];
        Kept **next = unused[lane->L + shape];
        if (!*next)
            *next =
                LANE_KEEP(lane, Kept, .tensor = tensor_create(backend, shape_numbered(lane->learner, shape)));
        machine->tensors[number] = (*next)->tensor;
        unused[lane->L + shape] = &(*next)->next;
    }
}

void program_provide(Lane *lane) {
    Machine *machine = lane->state;
    const Recording *recording = lane->learner->recording;
    const int arrays = (int)json_array_size(recording->arrays);
    provide_tensors(lane, machine, recording);
    machine->arrays = lane_allocate(lane, arrays + 1, sizeof(Weights *));
    machine->keeps = lane_allocate(lane, arrays + 1, sizeof(bool));
    for (int array = 1; array <= arrays; array++)
        machine->arrays[array] = recording_array(lane->learner, array)->weights;
    for (int i = 0; i < recording->step.count; i++)
        if (recording->step.instructions[i].verb == VERB_KEEP)
            machine->keeps[recording->step.instructions[i].array] = true;
}

void *program_create(Lane *lane) {
    const int capacity = backend_facts(lane->learner->network.backend)->capacity;
    lane->state = LANE_KEEP(lane, Machine, .kept = lane_allocate(lane, 2 * lane->L + 1, sizeof(Kept *)),
                            .keys = lane_allocate(lane, capacity, sizeof(uint64_t)),
                            .draw_keys = lane_allocate(lane, capacity, sizeof(uint64_t)),
                            .sums = lane_allocate(lane, capacity, sizeof(double)));
    program_provide(lane);
    return lane->state;
}

/* A state's sum over the batch is gathered as a gradient is, so that threads cannot change it. This update
 * forgets the old values, and leaves the mean. */
void program_keep_states(Learner *learner, int samples) {
    const Machine *machine = learner->lanes->state;
    const Update to_mean = {UPDATE_SGD, samples, .scale = {1.0F / (float)samples}, .rate = {-1},
                            .clip = INFINITY};
    for (size_t array = 1; array <= json_array_size(learner->recording->arrays); array++)
        if (machine->keeps[array])
            weights_update_all(learner->network.backend, &machine->arrays[array], &to_mean, 1);
}

static void mix(Lane *lane, const Instruction *step, Tensor *const *tensors, Gate gate) {
    Term terms[MAX_TERMS];
    for (int i = 0; i < step->term_count; i++)
        terms[i] = (Term){(float)step->terms[i].scale, tensors[step->terms[i].tensor],
                          tensors[step->terms[i].minus]};
    tensor_mix(&lane->slice, tensors[step->out], gate, terms, step->term_count);
}

static Gate gate_of(Activation activation, Tensor *tensor) {
    return value_shows_slope(activation) ? slope_of(&(Prediction){activation, tensor})
                                         : (Gate){.times = tensor};
}

static uint64_t stirred(uint64_t key, double count) {
    return random_bits_after(&(Random){key}, (uint64_t)count);
}

/* `place` tells the passes of all loops apart. The numbers then depend on nothing that a slice has done. */
static void draw(Lane *lane, const Instruction *step, uint64_t place) {
    const Machine *machine = lane->state;
    for (int n = 0; n < lane->slice.samples; n++)
        machine->draw_keys[n] = stirred(machine->keys[n] ^ stirred(place, step->number), 0);
    tensor_draw(&lane->slice, machine->tensors[step->out], step->verb == VERB_NORMAL, machine->draw_keys);
}

static void watch(Lane *lane, int l, const Tensor *up, const Tensor *down) {
    Machine *machine = lane->state;
    if (machine->watcher)
        machine->watcher->see(machine->watcher, lane, machine->watched, l, (Term){1, up},
                              down ? (Term[2]){{1, down}} : NULL);
    machine->watched += l == lane->L;
}

static void fill(Lane *lane, Tensor *out, float value) {
    MIX(lane, out, UNGATED, {0});
    if (value != 0)
        tensor_map(&lane->slice, MAP_OFFSET, value, out, out);
}

static void perform(Lane *lane, const Instruction *step, uint64_t place) {
    const Machine *machine = lane->state;
    const Slice *slice = &lane->slice;
    Tensor *const *tensors = machine->tensors;
    Tensor *out = tensors[step->out], *first = tensors[step->first], *second = tensors[step->second],
           *third = tensors[step->third];
    Weights *array = machine->arrays[step->array];
    const Prediction prediction = {step->activation, out, tensors[step->slope]};
    const int l = step->link;
    switch (step->verb) {
    case VERB_UP:
        predict_up(lane, l, first, &prediction);
        break;
    case VERB_DOWN:
        predict_down(lane, l, first, &prediction);
        break;
    case VERB_F:
        tensor_finish(slice, first, out, finish_as(&prediction));
        break;
    case VERB_MATRIX:
        weights_map(slice, array, ROUTE_UP, first, out, PLAIN);
        break;
    case VERB_BACK_UP:
        learn_and_send_down(lane, l, second, first, step->number, gate_of(step->activation, third), out);
        break;
    case VERB_BACK_DOWN:
        send_up(lane, l, first, gate_of(step->activation, third), out);
        break;
    case VERB_BACK_MATRIX:
        weights_map(slice, array, ROUTE_UP_ADJOINT, first, out,
                    finish_gated(gate_of(step->activation, third)));
        break;
    case VERB_LEARN_UP:
        learn_up(lane, l, second, first, step->number);
        break;
    case VERB_LEARN_DOWN:
        learn_down(lane, l, second, first, step->number);
        break;
    case VERB_LEARN_ARRAY:
        weights_add_gradient(slice, array, ROUTE_UP, second, first, (float)-step->number);
        break;
    case VERB_UPDATE:
        optimizer_step(lane->learner, slice->samples);
        break;
    case VERB_SUM:
        mix(lane, step, tensors, UNGATED);
        break;
    case VERB_GATE:
        mix(lane, step, tensors, gate_of(step->activation, second));
        break;
    case VERB_MAP:
        tensor_map(slice, step->map, (float)step->number, first, out);
        break;
    case VERB_SELECT:
        tensor_select(slice, first, second, third, out);
        break;
    case VERB_COPY:
        MIX(lane, out, UNGATED, {1, first});
        break;
    case VERB_RESHAPE:
        tensor_reshape(slice, first, out);
        break;
    case VERB_TOTAL:
        tensor_sum_units(slice, first, out);
        break;
    case VERB_SPREAD:
        tensor_spread(slice, first, out);
        break;
    case VERB_MEAN:
        tensor_mean_samples(slice, first, out);
        break;
    case VERB_LARGEST:
        tensor_mark_largest(slice, first, out);
        break;
    case VERB_CLASS:
        fill(lane, out, 0);
        tensor_copy_channels(slice, first, 0, out, (int)step->number, 1);
        break;
    case VERB_NORMAL:
    case VERB_UNIFORM:
        draw(lane, step, place);
        break;
    case VERB_KNOWN:
        if (lane->known)
            MIX(lane, out, UNGATED, {1, lane->known});
        else
            fill(lane, out, 1);
        break;
    case VERB_UNITS:
        fill(lane, out, 0);
        tensor_finish(slice, out, out, (Epilogue){.bias = array, .activation = ACTIVATION_LINEAR});
        break;
    case VERB_KEEP:
        if (lane->pass.mode == MODE_TRAIN)
            weights_add_gradient(slice, array, ROUTE_UP, NULL, first, 1);
        break;
    case VERB_GUESS:
        guess(lane, first);
        break;
    case VERB_SHOW:
        lane->y[l] = first;
        break;
    case VERB_WATCH:
        watch(lane, l, first, second);
        break;
    case VERB_LOOP:
    case VERB_REPEAT: /* see perform_block */
        break;
    }
}

static bool all_done(Lane *lane, const Instruction *repeat) {
    const Machine *machine = lane->state;
    const Tensor *done = machine->tensors[repeat->first];
    if (!done)
        return false;
    tensor_dot(&lane->slice, done, done, machine->sums);
    for (int n = 0; n < lane->slice.samples; n++)
        if (machine->sums[n] == 0)
            return false;
    return true;
}

/* Runs up to `end`, or to the REPEAT that closes the present loop, and returns that place. */
static const Instruction *perform_block(Lane *lane, const Instruction *step, const Instruction *end,
                                        uint64_t place) {
    const double batches = clock_batches_done(&lane->learner->clock);
    for (; step < end && step->verb != VERB_REPEAT; step++)
        if (step->verb == VERB_LOOP) {
            const Instruction *loop = step;
            int passes = 0;
            do
                step = perform_block(lane, loop + 1, end, stirred(~place, passes++));
            while (passes < loop->number && !all_done(lane, step));
        } else if (step->every == 1 || fmod(batches, step->every) == 0) {
            perform(lane, step, place);
        }
    return step;
}

static void replay(Lane *lane, const Program *program, Watcher *watcher) {
    Machine *machine = lane->state;
    machine->watcher = watcher;
    machine->watched = 0;
    memcpy(machine->keys, lane->pass.keys, lane->slice.samples * sizeof *machine->keys);
    perform_block(lane, program->instructions, program->instructions + program->count, 0);
}

void program_step(Lane *lane) {
    replay(lane, &lane->learner->recording->step, NULL);
}

void program_infer(Lane *lane, Watcher *watcher) {
    replay(lane, &lane->learner->recording->infer, watcher);
}

void program_readout(Lane *lane) {
    replay(lane, &lane->learner->recording->readout, NULL);
}

void program_backprop(Lane *lane) {
    replay(lane, &lane->learner->recording->backprop, NULL);
}

Tensor *program_generate(Lane *lane) {
    replay(lane, &lane->learner->recording->generate, NULL);
    return lane->y[1];
}
