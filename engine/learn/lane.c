#include "learn/lane.h"

Activation activation_at(const Learner *learner, int l) {
    const Architecture *architecture = &learner->network.architecture;
    return l == 1                      ? learner->image
           : l == architecture->layers ? learner->output
                                       : architecture->nodes[architecture->links[l].below].activation;
}

void *lane_allocate(const Lane *lane, size_t count, size_t size) {
    return owned(&lane->learner->owner, count, size);
}

Tensor *lane_tensor(const Lane *lane, int l) {
    return lane_prediction(lane, l, ACTIVATION_LINEAR).value;
}

Prediction lane_prediction(const Lane *lane, int l, Activation activation) {
    return prediction_create(lane->learner->network.backend, shape_at(lane->learner, l), activation);
}

Tensor **lane_tensors(const Lane *lane, int lowest, int highest) {
    Tensor **tensors = lane_allocate(lane, lane->L + 1, sizeof(Tensor *));
    for (int l = lowest; l <= highest; l++)
        tensors[l] = lane_tensor(lane, l);
    return tensors;
}

Tensor **lane_scratch(const Lane *lane, int depth) {
    const Learner *learner = lane->learner;
    Backend *backend = learner->network.backend;
    Tensor **tensors = lane_allocate(lane, lane->L + 1, sizeof(Tensor *));
    for (int first = 1; first <= depth; first++) {
        int largest = first;
        for (int l = first; l <= lane->L; l += depth)
            if (tensor_footprint(backend, shape_at(learner, l)) >
                tensor_footprint(backend, shape_at(learner, largest)))
                largest = l;
        Tensor *storage = lane_tensor(lane, largest);
        for (int l = first; l <= lane->L; l += depth)
            tensors[l] = tensor_view(backend, storage, shape_at(learner, l));
    }
    return tensors;
}

Prediction *lane_predictions_down(const Lane *lane, bool scratch) {
    Prediction *predictions = lane_allocate(lane, lane->L + 1, sizeof(Prediction));
    Tensor **values = scratch ? lane_scratch(lane, 1) : NULL, **slopes = NULL;
    for (int l = 1; l < lane->L; l++) {
        const Activation f = activation_at(lane->learner, l);
        const bool has_slope = keeps_slope(f);
        if (scratch && has_slope && !slopes)
            slopes = lane_scratch(lane, 1);
        predictions[l] =
            scratch ? (Prediction){f, values[l], has_slope ? slopes[l] : NULL} : lane_prediction(lane, l, f);
    }
    return predictions;
}

Weights **lane_weights(const Lane *lane, const char *sort) {
    Weights **weights = lane_allocate(lane, lane->L + 1, sizeof(Weights *));
    each_parameter (p, &lane->learner->network)
        if (p->ordinal == 1 && strcmp(p->sort, sort) == 0)
            weights[p->link] = p->weights;
    return weights;
}

void lane_create(Lane *lane, Learner *learner) {
    const Network *network = &learner->network;
    const int L = network->architecture.layers, capacity = backend_facts(network->backend)->capacity;
    *lane = (Lane){.learner = learner, .L = L};
    lane->pass = (Pass){&lane->slice, .keys = lane_allocate(lane, capacity, sizeof(uint64_t))};
    lane->image = lane_tensor(lane, 1);
    lane->label = lane_tensor(lane, L);
    lane->p = lane_allocate(lane, L + 1, sizeof(Prediction));
    for (int l = 2; l <= L; l++)
        lane->p[l] = lane_prediction(lane, l, activation_at(learner, l));
    lane->y = lane_allocate(lane, L + 1, sizeof(Tensor *));
    lane->connections = connections_create(network, &lane->pass, &learner->owner);
    lane->down_biases = lane_weights(lane, "c");
    lane->relay = lane_scratch(lane, 2);
}
