#undef _FORTIFY_SOURCE /* it forbids jumps between stacks */
#include "threads.h"

#include "base/random.h"

#include <assert.h>
#include <setjmp.h>
#include <stdbool.h>
#include <ucontext.h>

enum { STACK_BYTES = 1 << 16 };

dim3 threadIdx, blockIdx, gridDim;

/* ucontext only starts a thread: its switches are system calls, and too slow. */
static struct {
    jmp_buf place;
    bool started, busy;
    char stack[STACK_BYTES];
} threads[MOST_THREADS];

static jmp_buf scheduler;
static void (*running)(const void *);
static const void *running_job;

void let_others_run(void) {
    if (!_setjmp(threads[threadIdx.x].place))
        _longjmp(scheduler, 1);
}

static void serve(void) {
    for (;;) {
        running(running_job);
        threads[threadIdx.x].busy = false;
        let_others_run();
    }
}

static void resume(void) {
    if (_setjmp(scheduler))
        return;
    if (threads[threadIdx.x].started)
        _longjmp(threads[threadIdx.x].place, 1);
    threads[threadIdx.x].started = true;
    ucontext_t start;
    getcontext(&start);
    start.uc_stack = (stack_t){.ss_sp = threads[threadIdx.x].stack, .ss_size = STACK_BYTES};
    makecontext(&start, serve, 0);
    setcontext(&start);
}

/* A race that one order of threads or of blocks hides, the other shows. */
static bool goes_backwards(void) {
    static Random coin;
    return random_bits(&coin) & 1;
}

static void run_block(unsigned count) {
    const bool backwards = goes_backwards();
    for (unsigned i = 0; i < count; i++)
        threads[i].busy = true;
    for (bool any = true; any;) {
        any = false;
        for (unsigned i = 0; i < count; i++) {
            threadIdx.x = backwards ? count - 1 - i : i;
            if (threads[threadIdx.x].busy) {
                resume();
                any = true;
            }
        }
    }
}

void run_kernel(void (*kernel)(const void *job), const void *job, dim3 blocks, unsigned count) {
    assert(count > 0 && count <= MOST_THREADS && blocks.x > 0 && blocks.y - 1 < 65535 &&
           blocks.z - 1 < 65535);
    running = kernel;
    running_job = job;
    gridDim = blocks;
    const bool backwards = goes_backwards();
    const size_t total = (size_t)blocks.x * blocks.y * blocks.z;
    for (size_t i = 0; i < total; i++) {
        const size_t block = backwards ? total - 1 - i : i;
        blockIdx = (dim3){block % blocks.x, block / blocks.x % blocks.y, block / blocks.x / blocks.y};
        run_block(count);
    }
}
