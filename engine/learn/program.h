/* A rule that was recorded instead of compiled: lists of whole-tensor instructions, which every lane replays.
 */
#pragma once

#include "learn/rule.h"

#define VERB_NAMES "up down f sum gate map mean back_up back_down learn_up learn_down update guess show watch"
typedef enum {
    VERB_UP, /* out, slope = a prediction from `first` */
    VERB_DOWN,
    VERB_F,
    VERB_SUM,  /* out = the terms */
    VERB_GATE, /* out = the terms .* `second`, or .* the f' that it shows */
    VERB_MAP,
    VERB_MEAN,
    VERB_BACK_UP, /* out = the adjoint of that way, on the error `first` */
    VERB_BACK_DOWN,
    VERB_LEARN_UP, /* from the error `first` and the input `second`, times `number` */
    VERB_LEARN_DOWN,
    VERB_UPDATE,
    VERB_GUESS,
    VERB_SHOW,  /* y[link] = first */
    VERB_WATCH, /* layer `link`'s two errors, after `number` iterations */
} Verb;

/* In the order of Map. */
#define MAP_NAMES "abs sign above power exp log clip offset"

/* Tensors go by number: 0 is none, and the rest follow these two. */
enum { TENSOR_IMAGE = 1, TENSOR_LABEL = 2 };

typedef struct {
    Verb verb;
    int link;
    int every; /* it runs in one batch of this many */
    int out, slope, first, second;
    Activation activation;
    Map map;
    double number;
    int term_count;
    struct {
        double scale;
        int tensor, minus;
    } terms[MAX_TERMS];
} Instruction;

typedef struct {
    Instruction *instructions;
    int count;
} Program;

struct Recording {
    json_t *settings; /* as they were in the epoch that it is for */
    Program step, infer, readout;
    int *layers; /* by tensor: the layer whose shape it has */
    int tensors;
};

void recording_free(Recording *recording);

/* Records the rule again if the clock's epoch has other settings than the last recording. */
bool recording_refresh(Learner *learner, Error *error);

/* Gives the lane the tensors that the recording names. */
void program_provide(Lane *lane);

/* The hooks of such a rule, besides `record`. */
bool program_fit(Learner *learner, Error *error);
void *program_create(Lane *lane);
void program_step(Lane *lane);
void program_infer(Lane *lane, Watcher *watcher);
void program_readout(Lane *lane);
