#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

/* The address sanitizer guards only whole allocations, so there each block gets its own. */
#ifdef __SANITIZE_ADDRESS__
enum { CHUNK_UNIT = CACHE_LINE, LARGEST_SPARE = 1 };
#else
enum { CHUNK_UNIT = HUGE_PAGE, LARGEST_SPARE = 32 * HUGE_PAGE };
#endif

struct Arena {
    char **chunks;
    size_t chunk_count;
    char *next;
    size_t left, total;
    bool dry;
};

static void *or_exit(void *block) {
    if (!block) {
        fputs("dbpc: out of memory\n", stderr);
        exit(1);
    }
    return block;
}

void *allocate(size_t count, size_t size) {
    return or_exit(calloc(count ? count : 1, size));
}

void *reallocate(void *block, size_t count, size_t size) {
    return or_exit(reallocarray(block, count ? count : 1, size));
}

Arena *arena_create(void) {
    return allocate(1, sizeof(Arena));
}

Arena *arena_create_dry(void) {
    Arena *arena = arena_create();
    arena->dry = true;
    return arena;
}

size_t arena_bytes(const Arena *arena) {
    return arena->total;
}

static size_t whole_units(size_t bytes, size_t unit) {
    return (bytes + unit - 1) / unit * unit;
}

void *arena_allocate(Arena *arena, size_t bytes) {
    bytes = whole_units(bytes ? bytes : 1, CACHE_LINE);
    arena->total += bytes;
    if (arena->dry)
        return arena;
    if (bytes > arena->left) {
        /* Chunks grow, so that little is left over at their ends. Pages that are never touched cost nothing.
         */
        const size_t roomy = arena->total < LARGEST_SPARE ? arena->total : LARGEST_SPARE;
        arena->left = whole_units(bytes > roomy ? bytes : roomy, CHUNK_UNIT);
        char *chunk = allocate(arena->left + CHUNK_UNIT - _Alignof(max_align_t), 1);
        arena->next = chunk + (whole_units((uintptr_t)chunk, CHUNK_UNIT) - (uintptr_t)chunk);
        madvise(arena->next, arena->left, MADV_HUGEPAGE);
        arena->chunks = reallocate(arena->chunks, arena->chunk_count + 1, sizeof *arena->chunks);
        arena->chunks[arena->chunk_count++] = chunk;
    }
    void *block = arena->next;
    arena->next += bytes;
    arena->left -= bytes;
    return block;
}

void arena_destroy(Arena *arena) {
    if (!arena)
        return;
    for (size_t i = 0; i < arena->chunk_count; i++)
        free(arena->chunks[i]);
    free(arena->chunks);
    free(arena);
}
