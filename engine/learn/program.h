/* A rule that was recorded instead of compiled: lists of whole-tensor instructions, which every lane replays.
 */
#pragma once

#include "learn/rule.h"

/* Each verb with its name in Lua. Unless a comment says more, it computes `out` from `first`. */
#define VERBS(X)                                                                                \
    X(UP, up) /* out, slope = a prediction */                                                   \
    X(DOWN, down)                                                                               \
    X(F, f)                                                                                     \
    X(MATRIX, matrix)                                                                           \
    X(BACK_UP, back_up) /* the adjoint, gated by `third`; unless `number` is 0, LEARN_UP too */ \
    X(BACK_DOWN, back_down)                                                                     \
    X(BACK_MATRIX, back_matrix)                                                                 \
    X(LEARN_UP, learn_up) /* from the error `first` and the input `second`, times `number` */   \
    X(LEARN_DOWN, learn_down)                                                                   \
    X(LEARN_ARRAY, learn_array)                                                                 \
    X(UPDATE, update)                                                                           \
    X(SUM, sum)   /* the terms */                                                               \
    X(GATE, gate) /* the terms .* `second`, or .* the f' that it shows */                       \
    X(MAP, map)                                                                                 \
    X(SELECT, select) /* `second` where `first` is not 0, and `third` elsewhere */              \
    X(COPY, copy)                                                                               \
    X(RESHAPE, reshape)                                                                         \
    X(TOTAL, total)   /* over an image's units */                                               \
    X(SPREAD, spread) /* its adjoint */                                                         \
    X(MEAN, mean)     /* over the images */                                                     \
    X(LARGEST, largest)                                                                         \
    X(CLASS, class)   /* unit `number` is `first`, and the others are 0 */                      \
    X(NORMAL, normal) /* the `number`-th draw of the recording */                               \
    X(UNIFORM, uniform)                                                                         \
    X(KNOWN, known)                                                                             \
    X(UNITS, units) /* a parameter or a state, for every image */                               \
    X(KEEP, keep)                                                                               \
    X(LOOP, loop)     /* all up to its REPEAT, at most `number` times */                        \
    X(REPEAT, repeat) /* `first`, if there is one, is not 0 for the images that are done */     \
    X(GUESS, guess)                                                                             \
    X(SHOW, show)   /* y[link] = first */                                                       \
    X(WATCH, watch) /* layer `link`'s two errors */

#define X(verb, name) VERB_##verb,
typedef enum { VERBS(X) } Verb;
#undef X

/* Tensors go by number: 0 is none, and the rest follow these two. */
enum { TENSOR_IMAGE = 1, TENSOR_LABEL = 2 };

typedef struct {
    Verb verb;
    int link;
    int array; /* among the recording's, from 1 */
    int every; /* it runs in one batch of this many */
    int out, slope, first, second, third;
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

/* It never changes, so learners may share it. */
struct Recording {
    int users;
    json_t *settings; /* as they were in the epoch that it is for */
    Program step, infer, readout, generate;
    Program backprop; /* through a forward pass of the rule's own; empty unless the angle probe can use it */
    int tensors;
    int *shapes; /* by tensor: a layer, minus a layer for its units in a row, or 0 for one number */

    json_t *arrays; /* the rule's own: each an OwnArray of library/rule/arrays.lua */
    json_t
        *gradients; /* by "up 1", "down 1" or an array's name: the most between two updates, if it learns */
    bool needs_labels, own_forward;
    bool infers; /* its step returns activities */
};

void recording_release(Recording *recording);

/* Records the rule again if the clock's epoch has other settings than the last recording. */
bool recording_refresh(Learner *learner, Error *error);

/* The parameter behind the recording's array, counted from 1; NULL until it is declared. */
Parameter *recording_array(const Learner *learner, int array);

/* Gives the lane the tensors that the recording names. */
void program_provide(Lane *lane);

/* Once a batch, after all its slices: what they gave to net.keep becomes the states. */
void program_keep_states(Learner *learner, int samples);

/* The hooks of such a rule, besides `record`. */
bool program_fit(Learner *learner, Error *error);
void *program_create(Lane *lane);
void program_step(Lane *lane);
void program_infer(Lane *lane, Watcher *watcher);
void program_readout(Lane *lane);
Tensor *program_generate(Lane *lane);

/* A step that adds the gradients of the recording's `backprop`. */
void program_backprop(Lane *lane);
