#include "net/network.h"

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

Parameter channel_parameter(const char *sort, int link, int ordinal, Shape shape, Route route,
                            Weights **home) {
    return (Parameter){
        sort,
        link,
        ordinal,
        {.kind = WEIGHTS_CHANNELS, .above = shape, .learns = {route == ROUTE_UP, route == ROUTE_DOWN}},
        .decays = true,
        .home = home};
}

void network_declare(Network *network, Parameter parameter) {
    WeightsSpec *spec = &parameter.spec;
    const int routes = spec->learns[ROUTE_UP] + spec->learns[ROUTE_DOWN], count = network->parameter_count++;
    spec->moments =
        parameter.statistic ? 0 : network->wiring.shared_moments + routes * network->wiring.moments_per_route;
    spec->turns = spec->turns ? spec->turns : network->wiring.turns;
    if (!parameter.name[0])
        snprintf(parameter.name, sizeof parameter.name, parameter.ordinal > 1 ? "%s%d_%d" : "%s%d",
                 parameter.sort, parameter.link, parameter.ordinal);
    network->trained_numbers += parameter.statistic ? 0 : (long long)weights_count(spec);
    if ((count & (count - 1)) == 0) /* full at each power of two */
        network->parameters = reallocate(network->parameters, count ? 2 * count : 1, sizeof parameter);
    network->parameters[count] = parameter;
}

bool network_fit(Network *network, Shape image, Error *error) {
    Architecture *architecture = &network->architecture;
    if (!architecture_fit(architecture, image, error))
        return false;
    for (Node *node = architecture->nodes + 1; node < architecture->nodes + architecture->node_count; node++)
        if (node->op->declare)
            node->op->declare(network, node);
    return true;
}

void network_create(Network *network, Backend *backend) {
    network->backend = backend;
    each_parameter (p, network) {
        p->weights = weights_create(backend, &p->spec);
        if (p->home)
            *p->home = p->weights;
    }
}

void network_destroy(Network *network) {
    backend_destroy(network->backend);
    architecture_free(&network->architecture);
    free(network->parameters);
    *network = (Network){0};
}
