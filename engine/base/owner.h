/* Small zeroed blocks that are freed together. Start from {0}. */
#pragma once

#include <stddef.h>

typedef struct {
    union OwnedBlock *newest;
} Owner;

__attribute__((returns_nonnull)) void *owned(Owner *owner, size_t count, size_t size);
void owner_release(Owner *owner);
