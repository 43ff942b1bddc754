/* Working memory. Operations take the rooms in turn, so that several can run at once, and what one has left
 * in a room may save the next from making it again. The rooms grow during the first steps. */
#include "backend/cuda/gpu.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

void *gpu_scratch(Gpu *gpu, size_t floats) {
    assert(gpu->queue[gpu->count].use_count == 0);
    Room *stalest = gpu->rooms;
    for (Room *room = gpu->rooms; room < gpu->rooms + ROOMS; room++)
        stalest = room->used < stalest->used ? room : stalest;
    memo_forget(gpu, stalest->values);
    if (stalest->floats < floats) {
        gpu_check_size(gpu, floats);
        gpu_start(gpu);
        gpu_check(gpu, cudaStreamSynchronize(gpu->stream));
        gpu_check(gpu, cudaFree(stalest->values));
        gpu_check(gpu, cudaMalloc((void **)&stalest->values, floats * sizeof(float)));
        stalest->floats = floats;
    }
    stalest->used = ++gpu->clock;
    return stalest->values;
}

/* So that equal steps take equal rooms. */
void scratch_reset(Gpu *gpu) {
    for (Room *room = gpu->rooms; room < gpu->rooms + ROOMS; room++)
        room->used = 0;
    gpu->memo_count = 0;
}

float *memo_find(Gpu *gpu, const Recipe *recipe) {
    for (const Memo *memo = gpu->memos; memo < gpu->memos + gpu->memo_count; memo++)
        if (memcmp(&memo->recipe, recipe, sizeof *recipe) == 0) {
            for (Room *room = gpu->rooms; room < gpu->rooms + ROOMS; room++)
                room->used = room->values == memo->values ? ++gpu->clock : room->used;
            return memo->values;
        }
    return NULL;
}

float *memo_keep(Gpu *gpu, const Recipe *recipe, float *values) {
    if (gpu->memo_count < MOST_MEMOS)
        gpu->memos[gpu->memo_count++] = (Memo){*recipe, values};
    return values;
}

void memo_forget(Gpu *gpu, const void *overwritten) {
    for (int i = gpu->memo_count - 1; i >= 0; i--)
        if (gpu->memos[i].recipe.source == overwritten || gpu->memos[i].values == overwritten)
            gpu->memos[i] = gpu->memos[--gpu->memo_count];
}
