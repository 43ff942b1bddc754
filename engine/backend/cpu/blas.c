/* OpenBLAS, on the calling thread alone: its own threads would make the bits depend on their number. A system
 * may swap in any of its three builds at run time. */
#include "backend/cpu/cpu.h"

#include <cblas.h>
#include <pthread.h>
#include <stdio.h>

static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;

/* The OpenMP build keeps a count of threads for each caller. */
static void confine_to_this_thread(void) {
    static _Thread_local bool confined;
    if (confined)
        return;
    pthread_mutex_lock(&one_at_a_time);
    openblas_set_num_threads(1);
    pthread_mutex_unlock(&one_at_a_time);
    confined = true;
}

void blas_start(char *text, size_t size) {
    confine_to_this_thread();
    static const char *const builds[] = {
        [OPENBLAS_SEQUENTIAL] = "serial", [OPENBLAS_THREAD] = "pthread", [OPENBLAS_OPENMP] = "openmp"};
    snprintf(text, size, "%.15s %s %s", openblas_get_config(), openblas_get_corename(),
             builds[openblas_get_parallel()]);
}

void blas_multiply(const Product *p) {
    const bool shares_buffers = openblas_get_parallel() == OPENBLAS_SEQUENTIAL,
               transposed = p->a_depth_step != 1;
    confine_to_this_thread();
    if (shares_buffers)
        pthread_mutex_lock(&one_at_a_time);
    cblas_sgemm(CblasRowMajor, transposed ? CblasTrans : CblasNoTrans, CblasNoTrans, p->rows, p->columns,
                p->depth, p->add != 0 ? p->add : 1, p->a, (int)(transposed ? p->a_depth_step : p->a_row_step),
                p->b, (int)p->b_step, p->add != 0 ? 1 : 0, p->c, (int)p->c_step);
    if (shares_buffers)
        pthread_mutex_unlock(&one_at_a_time);
}
