/* The simulated GPU shows the faults that it is meant to show. */
#include <cuda_pipeline_primitives.h>
#include <cuda_runtime.h>

enum { THREADS = 2, LAUNCHES = 32 };

struct Job {
    float *values;
    bool waits;
};

/* Each thread reads what another wrote. */
static void pass_on(const void *given) {
    const Job &job = *(const Job *)given;
    __shared__ float shared;
    if (threadIdx.x == job.values[0])
        shared = job.values[1];
    if (job.waits)
        __syncthreads();
    if (threadIdx.x != job.values[0])
        job.values[2] = shared;
}

static int races_seen(int writer, bool waits) {
    int wrong = 0;
    for (int i = 1; i <= LAUNCHES; i++) {
        float values[] = {float(writer), float(i), 0};
        const Job job = {values, waits};
        run_kernel(pass_on, &job, {1, 1, 1}, THREADS);
        wrong += values[2] != values[1];
    }
    return wrong;
}

static void copy_in_two_batches(const void *given) {
    const float *values = ((const Job *)given)->values;
    __shared__ float shared[2];
    for (int i = 0; i < 2; i++) {
        __pipeline_memcpy_async(&shared[i], &values[i], sizeof(float));
        __pipeline_commit();
    }
    assert(isnan(shared[0]) && isnan(shared[1]));
    __pipeline_wait_prior(1);
    assert(shared[0] == values[0] && isnan(shared[1]));
    __pipeline_wait_prior(0);
    assert(shared[1] == values[1]);
}

int main() {
    for (int writer = 0; writer < THREADS; writer++)
        assert(races_seen(writer, false) > 0 && races_seen(writer, true) == 0);

    float values[] = {3, 4}, on_host = 0;
    const Job job = {values};
    run_kernel(copy_in_two_batches, &job, {1, 1, 1}, 1);

    cudaMemcpyAsync(&on_host, values, sizeof on_host, cudaMemcpyDeviceToHost, nullptr);
    assert(isnan(on_host));
    cudaStreamSynchronize(nullptr);
    assert(on_host == values[0]);
}
