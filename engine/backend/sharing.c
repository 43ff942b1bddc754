#include "backend/operations.h"

/* In cycles: a task must outweigh handing it over, and only long ones are cut so that a fast thread can help
 * a slow one, since that moves their memory to another core. */
enum { SHORTEST_TASK = 800, LONG_TASK = 1000000, MOST_TASKS_EACH = 8 };

void reserve_scratch(Backend *backend, size_t floats) {
    Scratch *scratch = &backend->scratch;
    if (floats <= scratch->floats)
        return;
    scratch->floats = round_up(floats, PANEL);
    if (backend->workload.dry)
        return;
    arena_destroy(scratch->arena);
    scratch->arena = arena_create();
    scratch->values =
        arena_allocate(scratch->arena, backend->facts.threads * scratch->floats * sizeof(float));
}

typedef struct {
    Scratch scratch;
    int count, tasks;
    SpanFunction function;
    const void *context;
} Spans;

static void run_span(void *context, int task, int worker) {
    const Spans *job = context;
    job->function(job->context, even_part(job->count, task, job->tasks),
                  job->scratch.values + worker * job->scratch.floats);
}

static int whole_between(double value, int low, int high) {
    return value < low ? low : value > high ? high : (int)value;
}

void for_spans(Backend *backend, int count, double cycles, SpanFunction function, const void *context) {
    const int threads = pool_width(backend->pool);
    const double total = count * cycles;
    const int each = threads > 1 ? whole_between(total / threads / LONG_TASK, 1, MOST_TASKS_EACH) : 1;
    const int tasks = at_most(count, whole_between(total / SHORTEST_TASK, 1, threads * each));
    pool_run(backend->pool, tasks, run_span, &(Spans){backend->scratch, count, tasks, function, context});
}
