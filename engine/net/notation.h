/* The grammar of `layers`: sequences, repetition and branches. */
#pragma once

#include "net/architecture.h"

/* Fills in the nodes, and counts the layers and skips. */
bool notation_read(const char *text, Activation hidden, Architecture *architecture, Error *error);
