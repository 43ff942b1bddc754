#include "backend/peak.h"

#include "backend/cpu/cpu.h"
#include "base/clock.h"

#include <math.h>
#include <string.h>

enum { ROUNDS = 1 << 21, TRIES = 80 };

static void multiply_at_peak(void *backend, int task, int worker) {
    (void)task, (void)worker;
    kernels_of(backend)->multiply_at_peak(ROUNDS);
}

bool peak_measure(const json_t *settings, Peak *peak, Error *error) {
    if (setting_is(settings, "backend", "ref"))
        return bad_input(error, "backend = ref is an oracle, and is not timed");
    Backend *backend = backend_create(settings, (Workload){.batch = 1}, error);
    if (!backend)
        return false;
    *peak = (Peak){backend->facts.kernels, backend->facts.threads};
    memcpy(peak->device, backend->facts.device, sizeof peak->device);
    const double count =
        backend->on_host ? kernels_of(backend)->multiply_at_peak(1) * ROUNDS * peak->threads : 0;
    for (int i = 0; count > 0 && i < TRIES; i++) {
        const double began = clock_seconds();
        backend_for_tasks(backend, peak->threads, multiply_at_peak, backend);
        peak->multiply_adds = fmax(peak->multiply_adds, count / (clock_seconds() - began));
    }
    backend_destroy(backend);
    return true;
}
