/* dbpc eval has three parts: choosing the images, measuring, and showing what the network made of them. */
#pragma once

#include "run/run.h"

typedef struct {
    json_t *settings;
    Dataset data;        /* its test split holds the images, in the network's shape */
    bool labelled;       /* if not, the labels are zeros that mean nothing */
    json_t *class_names; /* the network's, or NULL */
} Evaluation;

/* `overrides` are the user's settings. Notices go to standard error. Call evaluation_free whatever the
 * result. */
bool evaluation_prepare(const char *folder, const json_t *overrides, const json_t *places,
                        Evaluation *evaluation, Error *error);
void evaluation_free(Evaluation *evaluation);

void evaluation_print_classes(const Evaluation *evaluation, const int *classes, int count);
bool evaluation_write_classes(const Evaluation *evaluation, const int *classes, int count, const char *path,
                              Error *error);

/* A row for each of the first images: as the network saw it, then from each layer `lowest` to `highest`. */
bool evaluation_write_sheet(const Evaluation *evaluation, Run *run, int count, int lowest, int highest,
                            const char *path, Error *error);

/* 1.png, 2.png, ... */
bool evaluation_write_pictures(const Evaluation *evaluation, Run *run, int count, int layer,
                               const char *folder, Error *error);
