/* Likewise of cuBLAS. */
#pragma once

#include "cuda_runtime_api.h"

enum { CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR = 0 };
enum {
    CUBLAS_OP_N,
    CUBLAS_OP_T,
    CUDA_R_32F,
    CUBLAS_COMPUTE_32F,
    CUBLAS_COMPUTE_32F_FAST_TF32,
    CUBLAS_GEMM_DEFAULT
};
typedef enum { CUBLAS_STATUS_SUCCESS } cublasStatus_t;
typedef cudaStream_t cublasHandle_t;

const char *cublasGetStatusString(cublasStatus_t status);
cublasStatus_t cublasCreate(cublasHandle_t *handle);
cublasStatus_t cublasDestroy(cublasHandle_t handle);
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream);
cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace, size_t bytes);
cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, int a_op, int b_op, int m, int n, int k,
                                          const void *alpha, const void *a, int a_type, int a_pitch,
                                          long long a_stride, const void *b, int b_type, int b_pitch,
                                          long long b_stride, const void *beta, void *c, int c_type,
                                          int c_pitch, long long c_stride, int batches, int computing,
                                          int algorithm);
