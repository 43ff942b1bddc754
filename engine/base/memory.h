/* Sizes are checked against limits before they get here, so running out of memory ends the program. */
#pragma once

#include <stddef.h>

enum { CACHE_LINE = 64 };

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed; release with free. */
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size);
__attribute__((returns_nonnull)) void *reallocate(void *block, size_t count, size_t size);

/* Blocks that are released together: zeroed, aligned to a cache line, and on huge pages if there are any. */
typedef struct Arena Arena;

Arena *arena_create(void);
Arena *arena_create_dry(void); /* only counts: its blocks must not be touched */
__attribute__((returns_nonnull)) void *arena_allocate(Arena *arena, size_t bytes);
size_t arena_bytes(const Arena *arena);
void arena_destroy(Arena *arena);
