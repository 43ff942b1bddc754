/* Table I's notation: "conv16 conv32k5 pool2 avg fc10". */
#pragma once

#include "backend/backend.h"

enum { MAX_LINKS = 64, MAX_UNITS = 65536, MAX_CHANNELS = 2048, MAX_KERNEL = 15, MAX_POOL = 64 };

/* Layers and links count from 1, as in the paper: link l joins layer l to l + 1. */
enum { LAYER_SLOTS = MAX_LINKS + 2 };

typedef struct {
    WeightsKind kind;
    int outputs, kernel;
    int pool;                       /* the side of the max pooling after a convolution, or 0 */
    bool averaged;                  /* a dense layer that reads each channel's mean */
    Shape inner_below, inner_above; /* what the weights themselves join */
} LinkPlan;

typedef struct {
    int layers; /* L */
    LinkPlan links[LAYER_SLOTS];
    Shape shapes[LAYER_SLOTS];
} Architecture;

bool layers_parse(const char *notation, Architecture *architecture, Error *error);

/* Works out every shape from the image's. */
bool layers_fit(Architecture *architecture, Shape image, Error *error);

/* The multiply-adds of one image through a link, by the direct method. */
double link_operations(const LinkPlan *link);
