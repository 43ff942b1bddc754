#include "backend/pool.h"

#include "base/memory.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

/* Jobs follow each other within microseconds, sooner than a sleeping thread wakes. */
enum { SPINS_BEFORE_YIELD = 200, SPINS_BEFORE_SLEEP = 1000 };

/* Each worker has the same part of every job, so that weights and moments stay in its core's cache. When that
 * is done it helps the others. */
typedef struct {
    Pool *pool;
    int index;
    pthread_t thread;
    atomic_int unclaimed;
    char own_cache_line[64];
} Worker;

struct Pool {
    void (*function)(void *, int, int);
    void *context;
    int tasks;
    atomic_int unfinished, sleepers;
    atomic_bool closing;
    pthread_mutex_t mutex;
    pthread_cond_t wake;
    int threads, started;
    Worker workers[]; /* the first is the caller */
};

static _Thread_local int this_worker;
static _Thread_local bool inside_job;

/* Decaying moments become denormal, which is very slow on some processors. Returns the old mode. */
static unsigned flush_denormals(void) {
#ifdef __x86_64__
    enum { FLUSH_RESULTS = 0x8000, FLUSH_OPERANDS = 0x40 };
    const unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | FLUSH_RESULTS | FLUSH_OPERANDS);
    return mode;
#else
    return 0;
#endif
}

static void restore_denormals(unsigned mode) {
#ifdef __x86_64__
    _mm_setcsr(mode);
#endif
    (void)mode;
}

static void spin(int count) {
    if (count >= SPINS_BEFORE_YIELD)
        sched_yield();
#ifdef __x86_64__
    else
        _mm_pause();
#endif
}

static int part_start(const Pool *pool, int worker) {
    return (int)((long long)pool->tasks * worker / pool->threads);
}

/* A job cannot end while one of its tasks is claimed, so its fields are safe to read after a claim. */
static bool run_one_task(Pool *pool) {
    for (int i = 0; i < pool->threads; i++) {
        Worker *owner = &pool->workers[(this_worker + i) % pool->threads];
        int left = atomic_load(&owner->unclaimed);
        while (left > 0 && !atomic_compare_exchange_weak(&owner->unclaimed, &left, left - 1)) {
        }
        if (left > 0) {
            pool->function(pool->context, part_start(pool, owner->index + 1) - left, this_worker);
            atomic_fetch_sub(&pool->unfinished, 1);
            return true;
        }
    }
    return false;
}

static void sleep_until_work(Pool *pool) {
    pthread_mutex_lock(&pool->mutex);
    atomic_fetch_add(&pool->sleepers, 1);
    while (atomic_load(&pool->unfinished) == 0 && !atomic_load(&pool->closing))
        pthread_cond_wait(&pool->wake, &pool->mutex);
    atomic_fetch_sub(&pool->sleepers, 1);
    pthread_mutex_unlock(&pool->mutex);
}

static void wake_sleepers(Pool *pool) {
    pthread_mutex_lock(&pool->mutex);
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->mutex);
}

static void *work(void *argument) {
    const Worker *worker = argument;
    this_worker = worker->index;
    inside_job = true;
    flush_denormals();
    for (int idle = 0; !atomic_load(&worker->pool->closing); idle++) {
        if (run_one_task(worker->pool)) {
            idle = 0;
        } else if (idle < SPINS_BEFORE_SLEEP) {
            spin(idle);
        } else {
            sleep_until_work(worker->pool);
            idle = 0;
        }
    }
    return NULL;
}

Pool *pool_create(int threads, Error *error) {
    Pool *pool = allocate(1, sizeof *pool + threads * sizeof(Worker));
    pthread_mutex_init(&pool->mutex, NULL);
    pthread_cond_init(&pool->wake, NULL);
    pool->threads = threads;
    for (int i = 0; i < threads; i++)
        pool->workers[i] = (Worker){.pool = pool, .index = i};
    for (pool->started = 1; pool->started < threads; pool->started++) {
        Worker *worker = &pool->workers[pool->started];
        const int status = pthread_create(&worker->thread, NULL, work, worker);
        if (status != 0) {
            failure(error, "cannot start %d threads: %s", threads, strerror(status));
            pool_destroy(pool);
            return NULL;
        }
    }
    return pool;
}

void pool_destroy(Pool *pool) {
    if (!pool)
        return;
    atomic_store(&pool->closing, true);
    wake_sleepers(pool);
    for (int i = 1; i < pool->started; i++)
        pthread_join(pool->workers[i].thread, NULL);
    pthread_cond_destroy(&pool->wake);
    pthread_mutex_destroy(&pool->mutex);
    free(pool);
}

static void share_out(Pool *pool, int tasks, void (*function)(void *, int, int), void *context) {
    pool->function = function;
    pool->context = context;
    pool->tasks = tasks;
    atomic_store(&pool->unfinished, tasks);
    for (int i = 0; i < pool->threads; i++)
        atomic_store(&pool->workers[i].unclaimed, part_start(pool, i + 1) - part_start(pool, i));
    if (atomic_load(&pool->sleepers) > 0)
        wake_sleepers(pool);
    inside_job = true;
    while (run_one_task(pool)) {
    }
    inside_job = false;
    for (int idle = 0; atomic_load(&pool->unfinished) > 0; idle += idle < SPINS_BEFORE_YIELD)
        spin(idle);
}

void pool_run(Pool *pool, int tasks, void (*function)(void *, int, int), void *context) {
    const unsigned mode = flush_denormals();
    if (tasks > 1 && pool->threads > 1 && !inside_job)
        share_out(pool, tasks, function, context);
    else
        for (int task = 0; task < tasks; task++)
            function(context, task, this_worker);
    restore_denormals(mode);
}
