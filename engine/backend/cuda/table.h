/* The entries of the GPU's tables. */
#pragma once

#include "backend/cuda/gpu.h"

/* Each operation's gpu_NAME, whether or not it has been written. */
#define DECLARE_GPU(name, like) __typeof__(like) gpu_##name;
EACH_OPERATION(DECLARE_GPU)

typedef __typeof__(*(WeightsOperations){0}.add_gradient) AddGradient;
AddGradient gpu_channels_gradient, gpu_depthwise_gradient, gpu_convolution_gradient;
__typeof__(*(WeightsOperations){0}.apply) gpu_convolve;
__typeof__(*(WeightsOperations){0}.create) gpu_create_convolution;
