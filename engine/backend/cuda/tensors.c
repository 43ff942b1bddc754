/* Operations on tensors, value by value. */
#include "backend/cuda/table.h"

RawEpilogue gpu_epilogue(const Slice *slice, const Tensor *out, const Epilogue *epilogue) {
    RawEpilogue raw = raw_epilogue(out, epilogue);
    raw.count = value_count(slice, out);
    return raw;
}

RawEpilogue gpu_uses(Gpu *gpu, RawEpilogue epilogue) {
    gpu_writes(gpu, epilogue.out);
    gpu_writes(gpu, epilogue.slope);
    gpu_reads(gpu, epilogue.bias);
    gpu_reads(gpu, epilogue.plus);
    gpu_reads(gpu, epilogue.positive);
    gpu_reads(gpu, epilogue.times);
    return epilogue;
}

void gpu_write(const Slice *slice, Tensor *tensor, const float *values) {
    Gpu *gpu = gpu_of(slice);
    const int count = value_count(slice, tensor);
    const float *sent = gpu_send(gpu, values, count * sizeof(float));
    LAUNCH(gpu, transpose_kernel, count,
           (Transposing){sent, gpu_writes(gpu, tensor->values), tensor->shape.channels, pixel_count(tensor),
                         0, count});
}

void gpu_unpack(const Slice *slice, const Tensor *tensor, float *block, size_t at) {
    Gpu *gpu = gpu_of(slice);
    const int count = value_count(slice, tensor);
    LAUNCH(gpu, transpose_kernel, count,
           (Transposing){gpu_reads(gpu, tensor->values), gpu_writes(gpu, block), pixel_count(tensor),
                         tensor->shape.channels, (int)at, count});
}

void gpu_read(const Slice *slice, const Tensor *tensor, float *values) {
    float *room = gpu_scratch(gpu_of(slice), value_count(slice, tensor));
    gpu_unpack(slice, tensor, room, 0);
    gpu_download(gpu_of(slice), values, room, value_count(slice, tensor) * sizeof(float));
}

void gpu_finish(const Slice *slice, const Tensor *in, Tensor *out, const Epilogue *epilogue) {
    Gpu *gpu = gpu_of(slice);
    LAUNCH(gpu, finish_kernel, threads_for_several(slice, out),
           (Finishing){gpu_result(slice, out, epilogue), gpu_reads(gpu, in->values), .scale = 1});
}

void gpu_scale(const Slice *slice, const Weights *weights, const Tensor *in, Tensor *out) {
    Gpu *gpu = gpu_of(slice);
    LAUNCH(gpu, finish_kernel, threads_for_several(slice, out),
           (Finishing){gpu_result(slice, out, &PLAIN), gpu_reads(gpu, in->values),
                       gpu_reads(gpu, weights->parts[0])});
}

void gpu_mix(const Slice *slice, Tensor *out, Gate gate, const Term *terms, int count) {
    Gpu *gpu = gpu_of(slice);
    Mixing job = {gpu_result(slice, out, &(Epilogue){.activation = ACTIVATION_LINEAR, .gate = gate}),
                  .terms = count};
    for (int i = 0; i < count; i++) {
        job.tensors[i] = gpu_reads(gpu, terms[i].tensor->values);
        job.minus[i] = gpu_reads(gpu, values_of(terms[i].minus));
        job.scales[i] = terms[i].scale;
    }
    LAUNCH(gpu, mix_kernel, threads_for_several(slice, out), job);
}

void gpu_map(const Slice *slice, Map map, float parameter, const Tensor *in, Tensor *out) {
    Gpu *gpu = gpu_of(slice);
    LAUNCH(gpu, map_kernel, threads_for_several(slice, out),
           (Mapping){gpu_result(slice, out, &PLAIN), gpu_reads(gpu, in->values), map, parameter});
}

void gpu_resample(const Slice *slice, const Resampling *job) {
    Gpu *gpu = gpu_of(slice);
    const Tensor *in = enlarges(job->how) ? job->small : job->large,
                 *out = enlarges(job->how) ? job->large : job->small;
    LAUNCH(gpu, resample_kernel, threads_for_quads(slice->samples, out->shape),
           (Resizing){gpu_result(slice, out, &PLAIN), gpu_reads(gpu, in->values),
                      gpu_reads(gpu, values_of(job->compared)), job->large->shape, job->small->shape,
                      job->window, job->how, job->stretch, job->scale});
}

void gpu_copy(Gpu *gpu, Copying job) {
    gpu_reads(gpu, job.from);
    gpu_writes(gpu, job.to);
    LAUNCH(gpu, copy_kernel, job.count, job);
}

void gpu_copy_channels(const Slice *slice, const Tensor *from, int from_first, Tensor *to, int to_first,
                       int count) {
    if (count > 0)
        gpu_copy(gpu_of(slice), (Copying){from->values, to->values, from_first, from->pitch, to_first,
                                          to->pitch, count, slice->samples * pixel_count(to) * count});
}

void gpu_copy_samples(const Slice *slice, const Tensor *from, int first, Tensor *to) {
    const int count = value_count(slice, to);
    gpu_copy(gpu_of(slice),
             (Copying){from->values, to->values, first * (int)from->stride, .width = count, .count = count});
}
