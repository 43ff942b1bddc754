/* The queue of launches, and what crosses between the host and the GPU. Numbers that change from step to step
 * travel through the inbox, so that the launches themselves stay the same. */
#include "backend/cuda/gpu.h"

#include <assert.h>
#include <string.h>

enum { LARGEST_LETTER = 1 << 18, INBOX_BYTES = 2 * LARGEST_LETTER, LETTER_ALIGNMENT = 16 };
enum { UNANSWERED = -2 };

void queue_open(Gpu *gpu, int capacity) {
    gpu->letters = allocate(INBOX_BYTES, 1);
    gpu->inbox = gpu_block(gpu, INBOX_BYTES);
    gpu->outbox_size = 4 * capacity;
    gpu_check(gpu, cudaHostAlloc((void **)&gpu->outbox, gpu->outbox_size * sizeof(int), cudaHostAllocMapped));
}

static void note_use(Gpu *gpu, const void *block, bool written) {
    Launch *next = &gpu->queue[gpu->count];
    assert(next->use_count < MOST_USES);
    next->written |= (unsigned)written << next->use_count;
    next->uses[next->use_count++] = block;
}

const void *gpu_reads(Gpu *gpu, const void *block) {
    if (block)
        note_use(gpu, block, false);
    return block;
}

void *gpu_writes(Gpu *gpu, void *block) {
    if (block) {
        note_use(gpu, block, true);
        memo_forget(gpu, block);
    }
    return block;
}

void gpu_launch(Gpu *gpu, const void *kernel, const unsigned blocks[3], unsigned threads, const void *job,
                size_t bytes) {
    Launch *next = &gpu->queue[gpu->count++];
    assert(bytes <= JOB_BYTES);
    next->kernel = kernel;
    next->threads = threads;
    memcpy(next->blocks, blocks, sizeof next->blocks);
    memcpy(next->job, job, bytes);
    if (gpu->count == MOST_LAUNCHES || gpu->letter_bytes > INBOX_BYTES - LARGEST_LETTER)
        gpu_start(gpu);
}

/* CUDA has read unpinned memory by the time that the copy returns. */
static void copy_in(Gpu *gpu, void *block, const void *from, size_t bytes) {
    if (bytes > 0)
        gpu_check(gpu, cudaMemcpyAsync(block, from, bytes, cudaMemcpyHostToDevice, gpu->stream));
}

void gpu_start(Gpu *gpu) {
    gpu_make_current(gpu);
    copy_in(gpu, gpu->inbox, gpu->letters, gpu->letter_bytes);
    if (gpu->count > 0)
        graph_run(gpu, gpu->queue, gpu->count);
    memset(gpu->queue, 0, gpu->count * sizeof(Launch));
    gpu->count = 0;
    gpu->letter_bytes = 0;
}

const void *gpu_send(Gpu *gpu, const void *bytes, size_t count) {
    assert(gpu->queue[gpu->count].use_count == 0);
    if (count > LARGEST_LETTER) {
        void *room = gpu_scratch(gpu, divide_up(count, sizeof(float)));
        gpu_start(gpu);
        copy_in(gpu, room, bytes, count);
        return gpu_reads(gpu, room);
    }
    const size_t at = gpu->letter_bytes;
    memcpy(gpu->letters + at, bytes, count);
    gpu->letter_bytes += round_up(count, LETTER_ALIGNMENT);
    return gpu->inbox + at;
}

int *gpu_expect(Gpu *gpu, int *places, int count) {
    if (gpu->delivery_count == MOST_DELIVERIES || gpu->outbox_used + count > gpu->outbox_size)
        queue_collect(gpu);
    int *answers = gpu->outbox + gpu->outbox_used;
    gpu->outbox_used += count;
    for (int i = 0; i < count; i++)
        answers[i] = UNANSWERED;
    gpu->deliveries[gpu->delivery_count++] = (Delivery){answers, places, count};
    return answers;
}

/* A step's guesses come early. Waiting for them alone lets the host queue the next step behind this one. */
static int await(Gpu *gpu, const volatile int *answer) {
    enum { LOOKS_BETWEEN_CHECKS = 1 << 16 };
    for (unsigned looks = 1; *answer == UNANSWERED; looks++)
        if (looks % LOOKS_BETWEEN_CHECKS == 0) {
            const cudaError_t status = cudaStreamQuery(gpu->stream);
            gpu_check(gpu, status == cudaErrorNotReady ? cudaSuccess : status);
        }
    return *answer;
}

void queue_collect(Gpu *gpu) {
    gpu_start(gpu);
    for (const Delivery *delivery = gpu->deliveries; delivery < gpu->deliveries + gpu->delivery_count;
         delivery++)
        for (int i = 0; i < delivery->count; i++)
            delivery->to[i] = await(gpu, delivery->from + i);
    gpu->delivery_count = gpu->outbox_used = 0;
    scratch_reset(gpu);
}

static void copy_and_wait(Gpu *gpu, void *to, const void *from, size_t bytes, enum cudaMemcpyKind direction) {
    queue_collect(gpu);
    if (bytes > 0)
        gpu_check(gpu, cudaMemcpyAsync(to, from, bytes, direction, gpu->stream));
    gpu_check(gpu, cudaStreamSynchronize(gpu->stream));
}

void gpu_upload(Gpu *gpu, void *block, const void *from, size_t bytes) {
    copy_and_wait(gpu, block, from, bytes, cudaMemcpyHostToDevice);
}

void gpu_download(Gpu *gpu, void *to, const void *block, size_t bytes) {
    copy_and_wait(gpu, to, block, bytes, cudaMemcpyDeviceToHost);
}
