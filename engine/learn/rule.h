/* A learning rule. Its help, input checks and generic tests all follow from this descriptor. */
#pragma once

#include "learn/passes.h"
#include "learn/plan.h"

/* Is shown layer l's errors before the first iteration and after each. `down` has two terms, or is NULL. */
typedef struct Watcher Watcher;
struct Watcher {
    void (*see)(Watcher *watcher, Lane *lane, int iteration, int l, Term up, const Term *down);
};

struct Rule {
    const char *name, *summary;
    const char *source;  /* of a rule from a user's file: it stands for the name in a run's id */
    const char *essence; /* optional: what stands there in its place, without comments or layout */

    /* Keys of its own. A key that every rule has may be repeated, for another default or other choices. */
    const Setting *settings[4]; /* up to three tables */

    /* Optional: changes the default plan, which is a classifier that only looks up, and refuses settings that
     * the rule cannot serve. The shapes are not known yet. */
    bool (*plan)(Learner *learner, Error *error);

    /* Optional, once the shapes are known: declares parameters beyond the network's own. */
    bool (*fit)(Learner *learner, Error *error);

    /* For a rule that is replayed (program.h): its recording under one epoch's settings, or NULL. */
    Recording *(*record)(const Learner *learner, json_t *settings, Error *error);

    /* Optional: makes lane->state, with the rule's tensors and rates. */
    void *(*create)(Lane *lane);

    /* Adds the gradients for lane->image and lane->label, as sums over the slice. */
    void (*step)(Lane *lane);

    /* Optional: the step's inference alone, which leaves its result in lane->y. `watcher` may be NULL. */
    void (*infer)(Lane *lane, Watcher *watcher);

    /* Optional, in place of forward(): sets lane->y from the image alone, and calls guess(). */
    void (*readout)(Lane *lane);

    /* Optional: an image from layer L alone, whose activity is in lane->label. */
    Tensor *(*generate)(Lane *lane);
};

/* Ends with NULL. */
extern const Rule *const rules[];

/* Lets a higher floor add rules: those with these names, each after a space, and any FILE.lua. */
typedef const Rule *(*RuleLoader)(const char *name, Error *error);
void rules_extend(const char *names, RuleLoader load);

typedef struct {
    char text[2048]; /* separated by spaces */
} RuleNames;
RuleNames rule_names(void);

/* The rule that `rule` names among settings, which need not be resolved. */
const Rule *rule_find(const json_t *settings, Error *error);
