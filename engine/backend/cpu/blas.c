/* OpenBLAS, on the calling thread alone: its own threads would make the bits depend on their number. A system
 * may swap in any of its three builds at run time. */
#include "backend/cpu/cpu.h"

#include <assert.h>
#include <cblas.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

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

/* The serial build shares its buffers among all callers. */
static void enter(void) {
    confine_to_this_thread();
    if (openblas_get_parallel() == OPENBLAS_SEQUENTIAL)
        pthread_mutex_lock(&one_at_a_time);
}

static void leave(void) {
    if (openblas_get_parallel() == OPENBLAS_SEQUENTIAL)
        pthread_mutex_unlock(&one_at_a_time);
}

void blas_multiply(const Product *p) {
    const bool transposed = p->a_depth_step != 1;
    enter();
    cblas_sgemm(CblasRowMajor, transposed ? CblasTrans : CblasNoTrans, CblasNoTrans, p->rows, p->columns,
                p->depth, p->add != 0 ? p->add : 1, p->a, (int)(transposed ? p->a_depth_step : p->a_row_step),
                p->b, (int)p->b_step, p->add != 0 ? 1 : 0, p->c, (int)p->c_step);
    leave();
}

/* LAPACK's QR, with a positive diagonal in R, and the Q of its result. OpenBLAS has them, but no header. */
void dgeqrfp_(const int *rows, const int *columns, double *a, const int *step, double *tau, double *work,
              const int *work_size, int *status);
void dorgqr_(const int *rows, const int *columns, const int *reflectors, double *a, const int *step,
             const double *tau, double *work, const int *work_size, int *status);

void orthonormalise(double *matrix, int rows, int columns) {
    const int work_size = PANEL * columns;
    double *tau = allocate(columns + work_size, sizeof *tau), *work = tau + columns;
    int factored, formed;
    enter();
    dgeqrfp_(&rows, &columns, matrix, &rows, tau, work, &work_size, &factored);
    dorgqr_(&rows, &columns, &columns, matrix, &rows, tau, work, &work_size, &formed);
    leave();
    assert(factored == 0 && formed == 0);
    free(tau);
}
