/* Pooling and upsampling on numbers small enough to check by eye. */
#include "base/memory.h"
#include "support/backends.h"
#include "support/numbers.h"

static void expect(const Slice *slice, const Tensor *tensor, const float *want, size_t count) {
    float got[15];
    tensor_read(slice, tensor, got);
    assert_arrays_close("resampling", got, want, count, 1e-6);
}

static void resampling_follows_its_definition(void **state) {
    (void)state;
    for (size_t b = 0; b < COUNT_OF(BACKENDS); b++) {
        const Slice slice = {open_backend(BACKENDS[b], (Workload){1, true, false}), .samples = 1};
        if (!slice.backend)
            continue;
        Tensor *large = tensor_create(slice.backend, (Shape){1, 3, 5});
        Tensor *out = tensor_create(slice.backend, (Shape){1, 3, 5});
        Tensor *small = tensor_create(slice.backend, (Shape){1, 1, 2});
        tensor_write(&slice, large, (float[]){1, 4, -3, -2, 9, 4, 0, -1, -5, 9, 9, 9, 9, 9, 9});
        tensor_max_pool(&slice, (Window){2, 2}, large, small);
        expect(&slice, small, (float[]){4, -1}, 2);
        tensor_max_unpool(&slice, (Window){2, 2}, large, small, out);
        expect(&slice, out, (float[15]){[1] = 4, [7] = -1}, 15);
        tensor_stretch(&slice, STRETCH_NEAREST, 1, small, out);
        expect(&slice, out, (float[]){4, 4, -1, -1, -1}, 5);
        tensor_stretch(&slice, STRETCH_BILINEAR, 4, small, out);
        expect(&slice, out, (float[]){16, 11, 6, 1, -4}, 5);
        tensor_mean_pool(&slice, (Window){3, 4, 1}, 2, large, small);
        expect(&slice, small, (float[]){4.5F, 5.5F}, 2);
        backend_destroy(slice.backend);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(resampling_follows_its_definition)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
