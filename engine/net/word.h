/* One word of the notation, such as "conv16k5" or the paper's "Conv-16". */
#pragma once

#include "net/op.h"

/* Finds the operation of node->word, and fills in the variant and the numbers. */
bool word_read(Node *node, Error *error);
