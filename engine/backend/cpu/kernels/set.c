/* One set of kernels. The build compiles this once for each, defining its TABLE and NAME. */
#include "backend/cpu/kernels/bands.h"
#include "backend/cpu/kernels/depthwise.h"
#include "backend/cpu/kernels/elementwise.h"
#include "backend/cpu/kernels/multiply.h"
#include "backend/cpu/kernels/resample.h"
#include "backend/cpu/kernels/sums.h"
#include "backend/cpu/kernels/update.h"
#include "backend/cpu/kernels/windows.h"
#include "backend/cpu/kernels/winograd.h"

const Kernels TABLE = {
    .name = NAME,
    .width = WIDTH,
    .multiply = multiply,
    .multiply_sparse = multiply_sparse,
    .dot_rows = dot_rows,
    .transpose = transpose,
    .copy = copy,
    .sum_columns = sum_columns,
    .finish = finish,
    .mix = mix,
    .draw = draw,
    .resample = resample,
    .input_to_spectrum = input_to_spectrum,
    .error_to_spectrum = error_to_spectrum,
    .spectrum_to_output = spectrum_to_output,
    .taps_to_spectrum = taps_to_spectrum,
    .add_spectrum_to_taps = add_spectrum_to_taps,
    .input_to_strips = input_to_strips,
    .error_to_bands = error_to_bands,
    .bands_to_output = bands_to_output,
    .taps_to_bands = taps_to_bands,
    .add_bands_to_taps = add_bands_to_taps,
    .unfold = unfold,
    .fold = fold,
    .depthwise = depthwise,
    .depthwise_gradient = depthwise_gradient,
    .collect = collect,
    .update = update,
    .multiply_at_peak = multiply_at_peak,
};
