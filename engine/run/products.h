/* The files in a run's folder. */
#pragma once

#include "run/run.h"

#define RECORD_FILE "run.json"
#define METRICS_FILE "metrics.csv"
#define RULE_FILE "rule.lua"
#define WEIGHTS_FILE "weights.safetensors"
#define CHECKPOINT_FILE "checkpoint.safetensors"
#define CONTINUATION_FILE "continuation.safetensors"

/* When a file is written. A run that diverges has no AFTER_TRAINING and no AT_END. */
enum {
    AT_START = 1,
    AFTER_EPOCH = 2,
    AFTER_TRAINING = 4, /* before the last measuring, which takes long and can fail */
    AT_END = 8,
    IN_CONDITION = 16, /* for each test-time condition, with a prefix */
};

typedef struct {
    const char *name, *help;
    unsigned moments; /* none for those of checkpoint.c */
    bool (*applies)(const json_t *settings, const RunPlan *plan);
    bool (*write)(Run *run, const char *path, Error *error);
} RunFile;

/* Ends with {0}. */
extern const RunFile run_files[];

/* Those that apply at any of these moments, each named `prefix` + its name. */
bool run_files_write(Run *run, unsigned moments, const char *prefix, Error *error);

/* In the run's folder. */
bool run_files_add_missing(Run *run, unsigned moments, Error *error);
void run_files_remove(const Run *run, unsigned moments);
