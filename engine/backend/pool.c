#include "backend/pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

/* Jobs follow each other within microseconds, sooner than a sleeping thread wakes. */
enum { SPINS_BEFORE_HELPING = 100, SPINS_BEFORE_YIELD = 400, SPINS_BEFORE_SLEEP = 1400 };

/* Each worker has the same part of every job, so that what it wrote stays in its core's cache. Moving a line
 * between cores can take a fifth of a microsecond, so all that a worker needs to know of a job is in one
 * line. */
typedef struct {
    _Alignas(CACHE_LINE) atomic_int unclaimed;
    int end;    /* of its tasks */
    bool helps; /* the others, when its own are done */
    void (*function)(void *, int, int);
    void *context;
    Pool *pool;
    int index;
    pthread_t thread;
} Worker;

struct Pool {
    int threads, started;
    atomic_int sleepers;
    atomic_bool closing;
    pthread_mutex_t mutex;
    pthread_cond_t wake;
    _Alignas(CACHE_LINE) atomic_uint finished; /* tasks ever done by others than the caller */
    _Alignas(CACHE_LINE) unsigned awaited;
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

/* Returns how many it ran. A job cannot end while one of its tasks is claimed, so its fields are safe to read
 * after a claim. */
static int run_tasks_of(Worker *owner, bool *helps) {
    int done = 0;
    for (int left = atomic_load(&owner->unclaimed); left > 0;)
        if (atomic_compare_exchange_weak(&owner->unclaimed, &left, left - 1)) {
            *helps = owner->helps;
            owner->function(owner->context, owner->end - left--, this_worker);
            done++;
        }
    return done;
}

static int help_others(Pool *pool) {
    int done = 0;
    for (int i = 1; i < pool->threads; i++)
        done += run_tasks_of(&pool->workers[(this_worker + i) % pool->threads], &(bool){0});
    return done;
}

static void sleep_until_work(const Worker *worker) {
    Pool *pool = worker->pool;
    pthread_mutex_lock(&pool->mutex);
    atomic_fetch_add(&pool->sleepers, 1);
    while (atomic_load(&worker->unclaimed) == 0 && !atomic_load(&pool->closing))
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
    Worker *worker = argument;
    Pool *pool = worker->pool;
    this_worker = worker->index;
    inside_job = true;
    flush_denormals();
    for (int idle = 0; !atomic_load(&pool->closing); idle++) {
        bool helps = false;
        const int done = run_tasks_of(worker, &helps);
        if (done > 0) {
            atomic_fetch_add(&pool->finished, done + (helps ? help_others(pool) : 0));
            idle = 0;
        } else if (idle < SPINS_BEFORE_SLEEP) {
            spin(idle);
        } else {
            sleep_until_work(worker);
            idle = 0;
        }
    }
    return NULL;
}

Pool *pool_create(Arena *arena, int threads, Error *error) {
    Pool *pool = arena_allocate(arena, sizeof *pool + threads * sizeof(Worker));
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
}

static void share_out(Pool *pool, int tasks, void (*function)(void *, int, int), void *context) {
    const int threads = tasks < pool->threads ? tasks : pool->threads;
    for (int i = threads - 1; i >= 0; i--) {
        Worker *worker = &pool->workers[i];
        worker->function = function;
        worker->context = context;
        worker->helps = tasks > threads;
        worker->end = (int)((long long)tasks * (i + 1) / threads);
        atomic_store_explicit(&worker->unclaimed, worker->end - (int)((long long)tasks * i / threads),
                              memory_order_release);
    }
    /* A worker that falls asleep just now misses this job, and its tasks are done for it. */
    if (atomic_load(&pool->sleepers) > 0)
        wake_sleepers(pool);
    inside_job = true;
    pool->awaited += tasks - run_tasks_of(pool->workers, &(bool){0});
    for (int idle = 0; atomic_load(&pool->finished) != pool->awaited; idle += idle < SPINS_BEFORE_YIELD)
        if (idle == (tasks > threads ? 0 : SPINS_BEFORE_HELPING))
            pool->awaited -= help_others(pool);
        else
            spin(idle);
    inside_job = false;
}

int pool_width(const Pool *pool) {
    return inside_job ? 1 : pool->threads;
}

void pool_run(Pool *pool, int tasks, void (*function)(void *, int, int), void *context) {
    const unsigned mode = flush_denormals();
    if (tasks > 1 && pool_width(pool) > 1)
        share_out(pool, tasks, function, context);
    else
        for (int task = 0; task < tasks; task++)
            function(context, task, this_worker);
    restore_denormals(mode);
}
