/* Labels are numbers from 0. Names are numbered in byte order, once all of them have been seen. */
#pragma once

#include "data/reading.h"

bool label_from_number(double value, int *label, Error *error);

/* A provisional label, which is negative until labels_settle. */
bool label_from_name(Reading *reading, const char *name, int *label, Error *error);

/* Sets the labels of named classes, `classes` and `class_names`. */
bool labels_settle(Reading *reading, Dataset *dataset, Error *error);
