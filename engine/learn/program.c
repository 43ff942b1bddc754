/* Replaying a recording. */
#include "learn/program.h"

#include "learn/optimizer.h"

#include <math.h>

typedef struct Kept {
    struct Kept *next;
    Tensor *tensor;
} Kept;

typedef struct {
    Tensor **tensors; /* by number */
    Kept **kept;      /* by layer: all that were ever made, for later recordings to use */
} Machine;

void program_provide(Lane *lane) {
    Machine *machine = lane->state;
    const Recording *recording = lane->learner->recording;
    Kept ***unused = lane_allocate(lane, lane->L + 1, sizeof *unused);
    for (int l = 1; l <= lane->L; l++)
        unused[l] = &machine->kept[l];
    machine->tensors = lane_allocate(lane, recording->tensors + 1, sizeof(Tensor *));
    machine->tensors[TENSOR_IMAGE] = lane->image;
    machine->tensors[TENSOR_LABEL] = lane->label;
    for (int number = TENSOR_LABEL + 1; number <= recording->tensors; number++) {
        const int l = recording->layers[number];
        if (!*unused[l])
            *unused[l] = LANE_KEEP(lane, Kept, .tensor = lane_tensor(lane, l));
        machine->tensors[number] = (*unused[l])->tensor;
        unused[l] = &(*unused[l])->next;
    }
}

void *program_create(Lane *lane) {
    lane->state = LANE_KEEP(lane, Machine, .kept = lane_allocate(lane, lane->L + 1, sizeof(Kept *)));
    program_provide(lane);
    return lane->state;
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

static void perform(Lane *lane, const Instruction *step, Watcher *watcher) {
    Tensor *const *tensors = ((const Machine *)lane->state)->tensors;
    Tensor *out = tensors[step->out], *first = tensors[step->first], *second = tensors[step->second];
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
        tensor_finish(&lane->slice, first, out, finish_as(&prediction));
        break;
    case VERB_SUM:
    case VERB_GATE:
        mix(lane, step, tensors, step->verb == VERB_GATE ? gate_of(step->activation, second) : UNGATED);
        break;
    case VERB_MAP:
        tensor_map(&lane->slice, step->map, (float)step->number, first, out);
        break;
    case VERB_MEAN:
        tensor_mean_samples(&lane->slice, first, out);
        break;
    case VERB_BACK_UP:
    case VERB_BACK_DOWN:
        (step->verb == VERB_BACK_UP ? send_down : send_up)(lane, l, first, UNGATED, out);
        break;
    case VERB_LEARN_UP:
    case VERB_LEARN_DOWN:
        (step->verb == VERB_LEARN_UP ? learn_up : learn_down)(lane, l, second, first, step->number);
        break;
    case VERB_UPDATE:
        optimizer_step(lane->learner, lane->slice.samples);
        break;
    case VERB_GUESS:
        guess(lane, first);
        break;
    case VERB_SHOW:
        lane->y[l] = first;
        break;
    case VERB_WATCH:
        if (watcher)
            watcher->see(watcher, lane, (int)step->number, l, (Term){1, first},
                         second ? (Term[2]){{1, second}} : NULL);
    }
}

static void replay(Lane *lane, const Program *program, Watcher *watcher) {
    const double batches = clock_batches_done(&lane->learner->clock);
    for (const Instruction *step = program->instructions; step < program->instructions + program->count;
         step++)
        if (step->every == 1 || fmod(batches, step->every) == 0)
            perform(lane, step, watcher);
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
