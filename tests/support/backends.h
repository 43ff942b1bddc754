/* Every way of computing that a test should cover. */
#pragma once

#include "backend/backend.h"
#include "support/support.h"
#include "support/words.h"

static const char *const BACKENDS[] = {
    "backend=ref",
    "kernels=avx512",
    "kernels=avx2; threads=3",
    "kernels=portable; threads=1",
    "kernels=wide; threads=2",
    "convolution=direct; threads=2",
#ifdef DBPC_CUDA
    "device=cuda",
    "device=cuda; convolution=direct",
#endif
};

/* NULL if this processor lacks the instructions. */
static inline Backend *open_backend(const char *words, Workload workload) {
    Error error;
    json_auto_t *given = settings_from("%s", words);
    json_auto_t *settings =
        settings_resolve((const Setting *[]){backend_settings, NULL}, given, NULL, &error);
    assert_non_null(settings);
    Backend *backend = backend_create(settings, workload, &error);
    if (!backend)
        assert_bad_input(&error, "lacks");
    return backend;
}
