/* How well a linear classifier can read the class from each layer: ridge regression onto one-hot labels. */
#include "run/pca.h"

#include "base/memory.h"

#include <cblas.h>
#include <stdlib.h>
#include <string.h>

/* LAPACK's Cholesky solver, which is part of OpenBLAS. */
void sposv_(const char *triangle, const int *size, const int *columns, float *matrix,
            const int *matrix_stride, float *sides, const int *sides_stride, int *status,
            size_t triangle_length);

/* Feature maps are averaged over squares until they have at most MAP_FEATURES values. */
enum { MAP_FEATURES = 2048, MOST_FEATURES = 8192, CHUNK = 512 };

/* Times the features' mean variance, so that a layer's scale does not matter. */
static const float RIDGE = 1e-2F;

/* Layers are fitted a few at a time, so that a deep network needs no more memory than a shallow one. */
static const size_t GROUP_BYTES = (size_t)64 << 20;

typedef struct {
    Shape shape, pooled;
    int side, size;
    float *chunk;   /* [image, feature] */
    float *centre;  /* the mean of the first chunk, taken off so that single precision will do */
    float *squares; /* [feature, feature], with a constant as the last feature */
    float *weights; /* [output, feature]: the right-hand sides, and then the solution */
    int correct;
} Reader;

typedef struct {
    Run *run;
    const Pca *pca;
    Reader *readers; /* by layer; layer 0 is the code of PCA */
    Split split;
    const int *positions;
    int outputs;
    int lowest, highest; /* the layers that are being fitted */
} Probing;

static Reader plan_reader(Shape shape) {
    Reader reader = {shape, shape, .side = 1};
    while (shape_size(reader.pooled) > MAP_FEATURES && reader.pooled.height * reader.pooled.width > 1) {
        reader.side++;
        reader.pooled.height = (shape.height + reader.side - 1) / reader.side;
        reader.pooled.width = (shape.width + reader.side - 1) / reader.side;
    }
    reader.size = (int)shape_size(reader.pooled) + 1;
    return reader;
}

static size_t bytes_of(Reader reader, int outputs) {
    return ((size_t)CHUNK + 1 + reader.size + outputs) * reader.size * sizeof(float);
}

double linear_probe_bytes(const Learner *learner, const RunPlan *plan) {
    double all = 0, largest = 0;
    for (int l = 1; setting_integer(learner->settings, "linear_probe") > 0 && l <= plan->layers; l++) {
        const Shape shape = l == 1 ? plan->image : learner->network.architecture.shapes[l];
        const double bytes = (double)bytes_of(plan_reader(shape), plan->classes);
        all += bytes;
        largest = fmax(largest, bytes);
    }
    return fmax(largest, fmin(all, (double)GROUP_BYTES));
}

bool linear_probe_check(const Learner *learner, const RunPlan *plan, Error *error) {
    if (setting_integer(learner->settings, "linear_probe") == 0)
        return true;
    if (plan->train_images == 0)
        return bad_input(error, "linear_probe needs training images, and the data has none");
    for (int l = 2; l <= plan->layers; l++)
        if (plan_reader(learner->network.architecture.shapes[l]).size - 1 > MOST_FEATURES)
            return bad_input(error, "linear_probe reads at most %d units of a layer, and layer %d has more",
                             MOST_FEATURES, l);
    return true;
}

static void pool(const Reader *reader, const float *values, float *features) {
    const Shape shape = reader->shape, pooled = reader->pooled;
    memset(features, 0, reader->size * sizeof(float));
    for (int channel = 0; channel < shape.channels; channel++)
        for (int y = 0; y < shape.height; y++) {
            float *row = features + ((size_t)channel * pooled.height + y / reader->side) * pooled.width;
            for (int x = 0; x < shape.width; row++)
                for (int i = 0; i < reader->side && x < shape.width; i++, x++)
                    *row += *values++;
        }
}

static void gather_slice(void *context, const Slice *slice) {
    const Probing *job = context;
    const Run *run = job->run;
    Lane *lane = learner_lane(&run->learner, slice);
    float *values = host_of(run, lane);
    feed_measured(run, lane, job->split, job->positions);
    learner_readout(lane);
    for (int l = job->lowest ? job->lowest : 1; l <= job->highest; l++) {
        const Reader *reader = &job->readers[l];
        tensor_read(slice, l == 1 ? lane->image : lane->y[l], values);
        for (int n = 0; n < slice->samples; n++)
            pool(reader, values + n * shape_size(reader->shape),
                 reader->chunk + (size_t)(slice->first + n) * reader->size);
    }
}

static void gather(Probing *job, int count, bool first) {
    for_images(job->run, count, gather_slice, job);
    if (job->lowest == 0) {
        const Reader *reader = &job->readers[0];
        memset(reader->chunk, 0, (size_t)count * reader->size * sizeof(float));
        pca_encode(job->pca, job->run, job->split, job->positions, count, reader->chunk, reader->size);
    }
    for (Reader *reader = job->readers + job->lowest; reader <= job->readers + job->highest; reader++) {
        const int size = reader->size;
        for (int n = 0; first && n < count; n++)
            cblas_saxpy(size, 1 / (float)count, reader->chunk + (size_t)n * size, 1, reader->centre, 1);
        reader->centre[size - 1] = -1;
        for (int n = 0; n < count; n++)
            cblas_saxpy(size, -1, reader->centre, 1, reader->chunk + (size_t)n * size, 1);
    }
}

static int label_at(const Probing *job, int n) {
    return job->run->subsets[job->split].labels[job->positions[n]];
}

static void accumulate(const Probing *job, Reader *reader, int count) {
    const int size = reader->size;
    cblas_ssyrk(CblasColMajor, CblasLower, CblasNoTrans, size, count, 1, reader->chunk, size, 1,
                reader->squares, size);
    for (int n = 0; n < count; n++)
        cblas_saxpy(size, 1, reader->chunk + (size_t)n * size, 1,
                    reader->weights + (size_t)label_at(job, n) * size, 1);
}

/* If rounding defeats the solver, the weights become NaN and the layer gets no row. */
static void solve(Reader *reader, int outputs) {
    const int size = reader->size;
    const float spread = cblas_sasum(size - 1, reader->squares, size + 1) / (float)(size - 1);
    for (int i = 0; i < size - 1; i++)
        reader->squares[(size_t)i * (size + 1)] += spread > 0 ? RIDGE * spread : 1;
    int status;
    sposv_("L", &size, &outputs, reader->squares, &size, reader->weights, &size, &status, 1);
    if (status != 0)
        reader->weights[0] = NAN;
}

static void score(const Probing *job, Reader *reader, int count) {
    const int size = reader->size, outputs = job->outputs;
    float *answers = allocate((size_t)count * outputs, sizeof(float));
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, count, outputs, size, 1, reader->chunk, size,
                reader->weights, size, 0, answers, outputs);
    for (int n = 0; n < count; n++) {
        const float *own = answers + (size_t)n * outputs;
        int best = 0;
        for (int i = 1; i < outputs; i++)
            best = own[i] > own[best] ? i : best;
        reader->correct += best == label_at(job, n);
    }
    free(answers);
}

/* Fits on the training split, and scores on the others. */
static void go_through(Probing *job, Split split, const int *positions, int count) {
    job->split = split;
    for (int first = 0; first < count; first += CHUNK) {
        const int taken = count - first < CHUNK ? count - first : CHUNK;
        job->positions = positions + first;
        gather(job, taken, split == SPLIT_TRAIN && first == 0);
        for (int l = job->lowest; l <= job->highest; l++)
            (split == SPLIT_TRAIN ? accumulate : score)(job, &job->readers[l], taken);
    }
}

static void add_rows(Probing *job, Split split, Metrics *metrics) {
    const int count = run_images(job->run, split);
    int *positions = allocate(count, sizeof(int));
    for (int i = 0; i < count; i++)
        positions[i] = i;
    go_through(job, split, positions, count);
    for (int l = job->lowest; count > 0 && l <= job->highest; l++) {
        Reader *reader = &job->readers[l];
        if (isfinite(reader->weights[0]))
            metrics_add(metrics, job->run->epochs_done, split, l ? "linear_accuracy" : "linear_accuracy_pca",
                        l, 100.0 * reader->correct / count);
        reader->correct = 0;
    }
    free(positions);
}

/* Makes room for the next layers, as many as fit together. */
static void choose_group(Probing *job, Arena *arena) {
    size_t bytes = 0;
    job->lowest = job->highest + 1;
    for (int l = job->lowest; l <= job->run->plan.layers; job->highest = l++) {
        Reader *reader = &job->readers[l];
        *reader = plan_reader(l ? run_shape(job->run, l) : (Shape){job->pca->count, 1, 1});
        bytes += bytes_of(*reader, job->outputs);
        if (l > job->lowest && bytes > GROUP_BYTES)
            return;
        const size_t row = reader->size * sizeof(float);
        reader->chunk = arena_allocate(arena, CHUNK * row);
        reader->centre = arena_allocate(arena, row);
        reader->squares = arena_allocate(arena, reader->size * row);
        reader->weights = arena_allocate(arena, job->outputs * row);
    }
}

void fit_linear_probes(Run *run, const Pca *pca, Metrics *metrics) {
    const long long asked = setting_integer(run->settings, "linear_probe");
    if (asked == 0)
        return;
    const bool *labelled = run->subsets[SPLIT_TRAIN].labelled; /* a label that is hidden stays so */
    auto_free int *positions = allocate(run->plan.train_images, sizeof(int));
    int images = 0;
    for (int i = 0; i < run->plan.train_images && images < asked; i++)
        if (!labelled || labelled[run->fixed_order[i]])
            positions[images++] = run->fixed_order[i];
    Probing job = {run, pca, allocate(run->plan.layers + 1, sizeof(Reader)), .outputs = label_count(run),
                   .highest = pca->components ? -1 : 0};
    while (job.highest < run->plan.layers) {
        Arena *arena = arena_create();
        choose_group(&job, arena);
        go_through(&job, SPLIT_TRAIN, positions, images);
        for (int l = job.lowest; l <= job.highest; l++)
            solve(&job.readers[l], job.outputs);
        for (Split split = SPLIT_VALIDATION; split <= SPLIT_TEST; split++)
            add_rows(&job, split, metrics);
        arena_destroy(arena);
    }
    free(job.readers);
}

static bool is_fitted(const MetricPlace *at) {
    return at->split != SPLIT_TRAIN && setting_integer(at->settings, "linear_probe") > 0;
}

static bool has_pca(const MetricPlace *at) {
    return is_fitted(at) && setting_integer(at->settings, "pca") > 0;
}

const MetricKind linear_probe_metrics[] = {
    {"linear_accuracy", "linear-probe accuracy", "%", "%.2f", BETTER_HIGH, PERCENT,
     "The accuracy of a linear classifier that reads one layer. It is fitted by ridge regression, with a "
     "penalty "
     "of 1% of the features' mean variance. Feature maps are first averaged over squares, down to 2,048 "
     "values.",
     "at the end, with linear_probe", .floors = {"linear_accuracy_pca"}, .by_layer = true,
     .needs_labels = true, .at_the_end = true, .may_be_void = true, .applies = is_fitted},
    {"linear_accuracy_pca", "linear-probe accuracy of PCA", "%", "%.2f",
     .help = "The linear_accuracy of PCA's code, which has a component for each unit of the last layer.",
     "at the end, with linear_probe and pca", .floor_of = "PCA of the last layer's size",
     .short_label = "PCA", .needs_labels = true, .at_the_end = true, .may_be_void = true, .applies = has_pca},
    {0},
};
