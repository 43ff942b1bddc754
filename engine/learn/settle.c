#include "learn/settle.h"

#include "learn/descent.h"

struct Settler {
    Lane *lane;
    int pixels;
    Prediction *p;            /* of each layer from below; p[1] is the image */
    Prediction *r;            /* of each layer from the mirror */
    Tensor **echo;            /* the mirror's error, on its way back up */
    Tensor *unexplained;      /* image - r[1] */
    Tensor *logarithms[2];    /* of layer L, for a softmax */
    float *images, *downhill; /* [sample, pixel] */
    float *low, *high;        /* [pixel] */
    double *energies, *sums;  /* [sample] */
    Descent **descents;

    /* Samples that have settled leave the slice, and the others close up. */
    int *moving;        /* which sample is in each place */
    Tensor **held;      /* their activities of the held layer */
    float *held_values; /* the same, [place, unit] */
};

Settler *settler_create(Lane *lane) {
    const int capacity = backend_facts(lane->learner->network.backend)->capacity, L = lane->L;
    const int pixels = (int)shape_size(shape_at(lane->learner, 1));
    Settler *self = LANE_KEEP(
        lane, Settler, lane, pixels, .p = lane_allocate(lane, L + 1, sizeof(Prediction)),
        .r = lane_predictions_down(lane, false), .echo = lane_scratch(lane, 2),
        .unexplained = lane_tensor(lane, 1), .logarithms = {lane_tensor(lane, L), lane_tensor(lane, L)});
    size_t largest = 0;
    for (int l = 1; l <= L; l++) {
        const size_t units = shape_size(shape_at(lane->learner, l));
        largest = units > largest ? units : largest;
        self->p[l] = lane_prediction(lane, l, l == 1 ? ACTIVATION_LINEAR : activation_at(lane->learner, l));
    }
    self->moving = lane_allocate(lane, capacity, sizeof(int));
    self->held = lane_scratch(lane, 1);
    self->held_values = lane_allocate(lane, capacity * largest, sizeof(float));
    self->images = lane_allocate(lane, (size_t)capacity * pixels, sizeof(float));
    self->downhill = lane_allocate(lane, (size_t)capacity * pixels, sizeof(float));
    self->low = lane_allocate(lane, pixels, sizeof(float));
    self->high = lane_allocate(lane, pixels, sizeof(float));
    self->energies = lane_allocate(lane, capacity, sizeof(double));
    self->sums = lane_allocate(lane, capacity, sizeof(double));
    self->descents = lane_allocate(lane, capacity, sizeof(Descent *));
    for (int n = 0; n < capacity; n++)
        self->descents[n] = descent_create(&lane->learner->owner, pixels);
    return self;
}

static void add_energy(const Settler *self, double factor, const Tensor *a, const Tensor *b) {
    tensor_dot(&self->lane->slice, a, b, self->sums);
    for (int n = 0; n < self->lane->slice.samples; n++)
        self->energies[n] += factor * self->sums[n];
}

/* Predicts the held layer, adds its energy, and returns its error times f'. */
static Tensor *explain(const Settler *self, int l, const Tensor *held) {
    Lane *lane = self->lane;
    const Prediction *p = &self->p[l];
    Tensor *error = lane->relay[l];
    if (p->activation == ACTIVATION_RELU || p->activation == ACTIVATION_RELU_PASS) {
        /* A unit that should be on is judged by its input, or one that starts off would stay off. */
        predict_up(lane, l - 1, p[-1].value, &(Prediction){ACTIVATION_LINEAR, error});
        tensor_finish(&lane->slice, error, p->value, finish_as(p));
        MIX(lane, error, (Gate){.positive = held}, {1, p->value, error});
        MIX(lane, error, UNGATED, {1, held, p->value}, {1, error});
        add_energy(self, 0.5, error, error);
        return error;
    }
    predict_up(lane, l - 1, p[-1].value, p);
    MIX(lane, error, UNGATED, {1, held, p->value});
    if (p->activation == ACTIVATION_SOFTMAX) { /* the error is then that of the relative entropy */
        Tensor *const *logarithms = self->logarithms;
        for (int i = 0; i < 2; i++) {
            tensor_map(&lane->slice, MAP_OFFSET, 1e-37F, i ? p->value : held, logarithms[i]);
            tensor_map(&lane->slice, MAP_LOG, 0, logarithms[i], logarithms[i]);
        }
        MIX(lane, logarithms[0], UNGATED, {1, logarithms[0], logarithms[1]});
        add_energy(self, 1, held, logarithms[0]);
        return error;
    }
    add_energy(self, 0.5, error, error);
    MIX(lane, error, slope_of(p), {1, error});
    return error;
}

/* Gives the image back from the mirror, adds that energy, and returns the mirror's error times f'. */
static Tensor *reflect(const Settler *self, int mirror) {
    Lane *lane = self->lane;
    const Prediction *p = self->p, *r = self->r;
    for (int l = mirror - 1; l >= 1; l--)
        predict_down(lane, l, l + 1 == mirror ? p[mirror].value : r[l + 1].value, &r[l]);
    MIX(lane, self->unexplained, UNGATED, {1, p[1].value, r[1].value});
    add_energy(self, 0.5, self->unexplained, self->unexplained);
    MIX(lane, self->echo[1], slope_of(&r[1]), {1, self->unexplained});
    for (int l = 1; l < mirror; l++)
        send_up(lane, l, self->echo[l], slope_of(l + 1 == mirror ? &p[mirror] : &r[l + 1]),
                self->echo[l + 1]);
    return self->echo[mirror];
}

/* From `images` to `energies` and `downhill`. */
static void evaluate(const Settler *self, const Settling *settling) {
    Lane *lane = self->lane;
    const Prediction *p = self->p;
    const int held = settling->held, mirror = settling->mirror, top = held ? held : mirror;
    memset(self->energies, 0, lane->slice.samples * sizeof(double));
    tensor_write(&lane->slice, p[1].value, self->images);
    for (int l = 2; l <= top && l != held; l++)
        predict_up(lane, l - 1, p[l - 1].value, &p[l]);
    Tensor *error = held ? explain(self, held, self->held[held]) : NULL;
    Tensor *echo = mirror ? reflect(self, mirror) : NULL;
    for (int l = top; l > 1; l--) {
        if (l == mirror && error)
            MIX(lane, error, UNGATED, {1, error}, {1, echo});
        error = send_down(lane, l - 1, error ? error : echo, slope_of(&p[l - 1]), lane->relay[l - 1]);
    }
    if (mirror)
        MIX(lane, error, UNGATED, {1, error, self->unexplained});
    tensor_read(&lane->slice, error, self->downhill);
}

static void begin(const Settler *self, const Settling *settling, const Tensor *start) {
    const Slice *slice = &self->lane->slice;
    for (int i = 0, area = self->pixels / settling->channels; i < self->pixels; i++) {
        self->low[i] = settling->black[i / area];
        self->high[i] = settling->white[i / area];
    }
    tensor_read(slice, start, self->images);
    if (settling->held) {
        tensor_dot(slice, settling->activity, settling->activity, self->sums);
        tensor_read(slice, settling->activity, self->held_values);
        MIX(self->lane, self->held[settling->held], UNGATED, {1, settling->activity});
    }
    for (int n = 0; n < slice->samples; n++) {
        self->moving[n] = n;
        float *image = self->images + (size_t)n * self->pixels;
        const uint8_t *known = settling->known ? settling->known + (size_t)n * self->pixels : NULL;
        for (int i = 0; i < self->pixels; i++) {
            /* On a black image every ReLU is off, and no error could reach the pixels. */
            const float nearly_black = self->low[i] + (self->high[i] - self->low[i]) / 1024;
            image[i] = image[i] > nearly_black || (known && known[i]) ? image[i] : nearly_black;
        }
        const double floor = settling->held ? settling->tolerance * self->sums[n] / 2 : 0;
        descent_begin(self->descents[n], (DescentGoal){self->low, self->high, known, floor}, image);
    }
}

static void drop_the_settled(const Settler *self, int held, const Settled *by_sample) {
    Slice *slice = &self->lane->slice;
    const size_t pixels = self->pixels, units = held ? shape_size(shape_at(self->lane->learner, held)) : 0;
    const int before = slice->samples;
    slice->samples = 0;
    for (int from = 0; from < before; from++) {
        const int to = slice->samples;
        if (by_sample[self->moving[from]].converged)
            continue;
        slice->samples++;
        if (to == from)
            continue;
        self->moving[to] = self->moving[from];
        memcpy(self->images + to * pixels, self->images + from * pixels, pixels * sizeof(float));
        memcpy(self->held_values + to * units, self->held_values + from * units, units * sizeof(float));
    }
    if (held && slice->samples > 0 && slice->samples < before)
        tensor_write(slice, self->held[held], self->held_values);
}

Tensor *settle(Settler *self, const Settling *settling, const Tensor *start, Settled *by_sample) {
    Slice *slice = &self->lane->slice;
    const size_t pixels = self->pixels;
    const int samples = slice->samples;
    begin(self, settling, start);
    for (int iteration = 0; slice->samples > 0 && iteration <= settling->limit; iteration++) {
        evaluate(self, settling);
        for (int place = 0; place < slice->samples; place++) {
            const int n = self->moving[place];
            const bool goes_on = descent_step(self->descents[n], self->energies[place],
                                              self->downhill + place * pixels, self->images + place * pixels);
            by_sample[n] = (Settled){iteration, !goes_on};
        }
        drop_the_settled(self, settling->held, by_sample);
    }
    slice->samples = samples;
    for (int n = 0; n < samples; n++)
        memcpy(self->images + n * pixels, descent_best(self->descents[n]), pixels * sizeof(float));
    tensor_write(slice, self->p[1].value, self->images);
    return self->p[1].value;
}
