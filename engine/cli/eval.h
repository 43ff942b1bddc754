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

/* Each image's class: the first few on standard output if `printed`, and all in `path` unless it is NULL. */
bool evaluation_show_classes(const Evaluation *evaluation, Run *run, bool printed, const char *path,
                             Error *error);

/* A row for each of the first images: as the network saw it, then from each layer `lowest` to `highest`. */
bool evaluation_write_sheet(Run *run, int lowest, int highest, const char *path, Error *error);

/* One row, with an image from each of the first labels. */
bool evaluation_write_generated(Run *run, const char *path, Error *error);

/* 1.png, 2.png, ..., numbered as the data has them. */
bool evaluation_write_pictures(Run *run, int layer, const char *folder, Error *error);
