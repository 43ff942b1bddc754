#include "run/pca.h"

#include "base/memory.h"

#include <cblas.h>
#include <stdlib.h>

/* LAPACK's eigenvectors of a symmetric matrix, by rising eigenvalue. It is part of OpenBLAS. */
void ssyevd_(const char *job, const char *triangle, const int *size, float *matrix, const int *stride,
             float *eigenvalues, float *work, const int *work_size, int *indices, const int *indices_size,
             int *status, size_t job_length, size_t triangle_length);

enum { MOST_PIXELS = 8192, CHUNK = 512 };

bool pca_check(const Learner *learner, RunPlan *plan, Error *error) {
    if (setting_integer(learner->settings, "pca") == 0)
        return true;
    const size_t pixels = shape_size(plan->image), units = shape_size(shape_at(learner, plan->layers));
    if (plan->train_images == 0)
        return bad_input(error, "pca needs training images, and the data has none");
    if (pixels > MOST_PIXELS)
        return bad_input(error, "pca takes images of at most %d values, and these have %zu", MOST_PIXELS,
                         pixels);
    if (units > pixels)
        return bad_input(
            error,
            "pca keeps a component for each of the last layer's %zu units, and an image has only "
            "%zu values",
            units, pixels);
    plan->bytes += 3.0 * (double)(pixels * pixels * sizeof(float)); /* the covariance, and LAPACK's room */
    return true;
}

static void centre(const Pca *pca, const uint8_t *pixels, float *values) {
    for (int i = 0; i < pca->pixels; i++)
        values[i] = (float)pixels[i] / 255 - pca->mean[i];
}

/* Its lower triangle, times the count of images; to be freed. */
static float *covariance_of(const Pca *pca, const Run *run, int images) {
    const Subset *train = &run->subsets[SPLIT_TRAIN];
    const size_t size = pca->pixels;
    auto_free double *sums = allocate(size, sizeof(double));
    for (int n = 0; n < images; n++) {
        const uint8_t *pixels = subset_pixels(run, train, run->fixed_order[n]);
        for (size_t i = 0; i < size; i++)
            sums[i] += pixels[i];
    }
    for (size_t i = 0; i < size; i++)
        pca->mean[i] = (float)(sums[i] / 255 / images);
    auto_free float *chunk = allocate(CHUNK * size, sizeof(float));
    float *covariance = allocate(size * size, sizeof(float));
    for (int first = 0; first < images; first += CHUNK) {
        const int taken = images - first < CHUNK ? images - first : CHUNK;
        for (int n = 0; n < taken; n++)
            centre(pca, subset_pixels(run, train, run->fixed_order[first + n]), chunk + n * size);
        cblas_ssyrk(CblasColMajor, CblasLower, CblasNoTrans, pca->pixels, taken, 1, chunk, pca->pixels, 1,
                    covariance, pca->pixels);
    }
    return covariance;
}

Pca pca_fit(const Run *run) {
    const int images = (int)fmin((double)setting_integer(run->settings, "pca"), run->plan.train_images);
    const int size = (int)shape_size(run->plan.image);
    if (images == 0)
        return (Pca){0};
    Pca pca = {size, (int)shape_size(run_shape(run, run->plan.layers)), allocate(size, sizeof(float))};
    const int work_size = 1 + 6 * size + 2 * size * size, indices_size = 3 + 5 * size;
    auto_free float *vectors = covariance_of(&pca, run, images);
    auto_free float *eigenvalues = allocate(size, sizeof(float));
    auto_free float *work = allocate(work_size, sizeof(float));
    auto_free int *indices = allocate(indices_size, sizeof(int));
    int status;
    ssyevd_("V", "L", &size, vectors, &size, eigenvalues, work, &work_size, indices, &indices_size, &status,
            1, 1);
    if (status != 0)
        return pca;
    pca.components = allocate((size_t)pca.count * size, sizeof(float));
    memcpy(pca.components, vectors + (size_t)(size - pca.count) * size,
           (size_t)pca.count * size * sizeof(float));
    return pca;
}

void pca_free(Pca *pca) {
    free(pca->mean);
    free(pca->components);
}

void pca_encode(const Pca *pca, const Run *run, Split split, const int *positions, int images, float *codes,
                int stride) {
    const Buffers *room = &run->buffers[0];
    for (int n = 0; n < images; n++) {
        const uint8_t *pixels = subset_pixels(run, &run->subsets[split], positions[n]);
        if (split != SPLIT_TRAIN) {
            corrupt_for_measuring(run, split, positions[n], room->pixels, room->known);
            fill_holes(run, room->pixels, room->known);
            pixels = room->pixels;
        }
        centre(pca, pixels, room->values);
        cblas_sgemv(CblasRowMajor, CblasNoTrans, pca->count, pca->pixels, 1, pca->components, pca->pixels,
                    room->values, 1, 0, codes + (size_t)n * stride, 1);
    }
}

double pca_mse(const Pca *pca, const Run *run, Split split) {
    const Subset *subset = &run->subsets[split];
    const int images = images_to_reconstruct(run, subset->count, 0);
    auto_free int *order = subset_fair_order(run, subset, images);
    auto_free float *code = allocate(pca->count, sizeof(float));
    auto_free float *decoded = allocate(pca->pixels, sizeof(float));
    double total = 0;
    for (int n = 0; n < images; n++) {
        const int position = position_at(order, n);
        pca_encode(pca, run, split, &position, 1, code, 0);
        memcpy(decoded, pca->mean, pca->pixels * sizeof(float));
        cblas_sgemv(CblasRowMajor, CblasTrans, pca->count, pca->pixels, 1, pca->components, pca->pixels, code,
                    1, 1, decoded, 1);
        total += squared_error(SCALE_PIXELS, subset_pixels(run, subset, position), decoded, pca->pixels);
    }
    return total / images;
}
