#pragma once

#include <jansson.h>

/* What each label of confusion.csv and predictions.csv stands for, given the data's names (or NULL). Where
 * tasks share their outputs, one stands for several classes, as "ash/oak" or "0/2". NULL if the labels are
 * the classes' own numbers, and those have no names. */
json_t *output_names(const json_t *settings, json_t *class_names);
