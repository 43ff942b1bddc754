/* Marks a formula that is written once, for the host and for a GPU's kernels. */
#pragma once

#ifdef __CUDACC__
#define EVERYWHERE static inline __host__ __device__
#else
#define EVERYWHERE static inline
#endif
