/* Chooses the kernels, and fills the tables. */
#include "backend/cpu/cpu.h"

#include <string.h>

static const Kernels *choose_kernels(const char *wanted) {
    const Kernels *usable[4];
    int count = 0;
#ifdef __x86_64__
    const bool modern =
        __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("popcnt");
    if (modern && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq"))
        usable[count++] = &kernels_avx512;
    if (modern && __builtin_cpu_supports("avx2"))
        usable[count++] = &kernels_avx2;
#endif
    usable[count++] = &kernels_portable;
    usable[count++] = &kernels_wide;
    for (int i = 0; i < count; i++)
        if (strcmp(wanted, "auto") == 0 || strcmp(wanted, usable[i]->name) == 0)
            return usable[i];
    return NULL;
}

bool backend_has_kernels(const char *name) {
    return choose_kernels(name) != NULL;
}

static const WeightsOperations *operations_for(const WeightsSpec *spec) {
    switch (spec->kind) {
    case WEIGHTS_DENSE:
        return &cpu_dense;
    case WEIGHTS_CONVOLUTION:
        return spec->reshaped ? &cpu_reshaped : &cpu_convolution;
    case WEIGHTS_DEPTHWISE:
        return &cpu_depthwise;
    default:
        return &cpu_channels;
    }
}

bool cpu_install(Backend *backend, const json_t *settings, Error *error) {
    const Kernels *kernels = choose_kernels(setting_text(settings, "kernels"));
    if (!kernels)
        return bad_input(error, "kernels = %s needs instructions that this processor lacks",
                         setting_text(settings, "kernels"));
    Cpu *cpu = backend->state = arena_allocate(backend->arena, sizeof *cpu);
    const bool winograd = setting_is(settings, "convolution", "winograd");
    *cpu = (Cpu){kernels, winograd, .blas = !winograd || kernels == &kernels_portable};
    backend->vector_width = kernels->width;
    backend->facts.kernels = kernels->name;
    backend->operations.operations_for = operations_for;
    blas_start(backend->facts.blas, sizeof backend->facts.blas);
    install_tensor_operations(&backend->operations);
    install_norm_operations(&backend->operations);
    return true;
}
