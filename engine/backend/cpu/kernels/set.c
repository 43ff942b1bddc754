/* One set of kernels. The build compiles this once for each, defining its TABLE and NAME. */
#include "backend/cpu/kernels/elementwise.h"
#include "backend/cpu/kernels/multiply.h"
#include "backend/cpu/kernels/panels.h"
#include "backend/cpu/kernels/resample.h"
#include "backend/cpu/kernels/update.h"
#include "backend/cpu/kernels/winograd.h"

const Kernels TABLE = {
    .name = NAME,
    .width = WIDTH,
    .multiply = multiply,
    .input_to_spectrum = input_to_spectrum,
    .error_to_spectrum = error_to_spectrum,
    .spectrum_to_output = spectrum_to_output,
    .taps_to_spectrum = taps_to_spectrum,
    .spectrum_to_taps = spectrum_to_taps,
    .sum_rows = sum_rows,
    .dot_rows = dot_rows,
    .mix = mix,
    .activate = activate,
    .pool = pool,
    .resample = resample,
    .update = update,
    .update_rows = update_rows,
    .burn = burn,
};
