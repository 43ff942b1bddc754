/* Weights kept as in a weights file, and their updates. */
#include "backend/ref/ref.h"

#include <math.h>
#include <string.h>

void ref_weights_write(Backend *backend, Weights *weights, int part, const float *values) {
    (void)backend;
    memcpy(weights->parts[part], values, weights_count(&weights->spec) * sizeof(float));
}

void ref_weights_read(Backend *backend, const Weights *weights, int part, float *values) {
    (void)backend;
    memcpy(values, weights->parts[part], weights_count(&weights->spec) * sizeof(float));
}

void ref_take_gradient(Backend *backend, Weights *weights, Route route, float *values) {
    (void)backend;
    memcpy(values, weights->gradients[route], weights_count(&weights->spec) * sizeof(float));
    memset(weights->gradients[route], 0, weights->stored * sizeof(float));
}

/* How far one stream of gradients moves weight i, given that stream's first moment part. */
static double movement(const Update *update, Weights *weights, int part, size_t i, double gradient) {
    if (fabs(gradient) > update->clip)
        gradient = copysign(update->clip, gradient);
    gradient += (double)update->l2 * weights->parts[0][i];
    if (weights->spec.moments == 0)
        return gradient;
    float *mean = &weights->parts[part][i];
    if (update->kind == UPDATE_SGD)
        return *mean = (float)(update->beta1 * *mean + gradient);
    float *square = &weights->parts[part + 1][i];
    *mean += (float)((1 - update->beta1) * (gradient - *mean));
    *square += (float)((1 - update->beta2) * (gradient * gradient - *square));
    return *mean / (update->root_scale * sqrtf(*square) + update->epsilon);
}

void ref_update(Backend *backend, Weights *weights, const Update *update, Portion portion, float *scratch) {
    (void)backend, (void)scratch;
    const Span span = portion_of(portion, (int)weights->stored);
    for (int i = span.first; i < span.end; i++) {
        double sum = 0, step = 0;
        for (int route = 0, part = 1; route < DIRECTIONS; route++) {
            if (!weights->spec.learns[route])
                continue;
            const double gradient = (double)update->scale[route] * weights->gradients[route][i];
            weights->gradients[route][i] = 0;
            sum += gradient;
            if (update->kind == UPDATE_ADAM_SPLIT)
                step += update->rate[route] * movement(update, weights, part, i, gradient);
            part += 2;
        }
        if (update->kind != UPDATE_ADAM_SPLIT)
            step = update->rate[0] * movement(update, weights, 1, i, sum);
        weights->parts[0][i] = (float)((double)update->keep * weights->parts[0][i] - step);
    }
}

typedef struct {
    Backend *backend;
    Weights *const *weights;
    const Update *updates;
    int count;
    Stage stage;
} Updating;

enum { PORTIONS = 1024 };

static void update_portions(const void *context, Span portions, float *scratch) {
    const Updating *job = context;
    for (int i = 0; i < job->count; i++) {
        Weights *weights = job->weights[i];
        const Portion portion = {portions, PORTIONS, .offset = (PORTIONS / 2 + i * 633) % PORTIONS};
        if (weights->operations->update[job->stage])
            weights->operations->update[job->stage](job->backend, weights, &job->updates[i], portion,
                                                    scratch);
    }
}

void ref_update_all(Backend *backend, Weights *const *weights, const Update *updates, int count) {
    for (Stage stage = 0; stage < STAGES; stage++) {
        size_t floats = 0;
        for (int i = 0; i < count; i++)
            if (weights[i]->operations->update[stage])
                floats += weights[i]->stored * (4 + weights[i]->copies);
        if (floats > 0)
            for_spans(backend, PORTIONS, (double)floats / 4 / PORTIONS, update_portions,
                      &(Updating){backend, weights, updates, count, stage});
    }
}
