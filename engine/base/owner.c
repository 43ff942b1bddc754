#include "base/owner.h"

#include "base/memory.h"

#include <stdlib.h>

union OwnedBlock {
    union OwnedBlock *older;
    max_align_t alignment;
};

void *owned(Owner *owner, size_t count, size_t size) {
    union OwnedBlock *block = allocate(1, sizeof *block + count * size);
    block->older = owner->newest;
    owner->newest = block;
    return block + 1;
}

void owner_release(Owner *owner) {
    for (union OwnedBlock *block; (block = owner->newest); free(block))
        owner->newest = block->older;
}
