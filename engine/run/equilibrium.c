/* Where a rule's inference is going. Both questions are put to the gradient, as the count of iterations
 * changes: every rule has one, and it is all that learning sees of the inference. */
#include "run/trial.h"

/* Equilibrium is taken to be where so many times the rule's iterations end, within these limits. */
enum { LONGER = 32, LEAST_ITERATIONS = 500, MOST_ITERATIONS = 100000 };

/* |now - settled| / |settled| for one link's parameters. NaN if the route teaches them nothing. */
static double distance(const Network *network, const Gradient *now, const Gradient *settled, int link,
                       int route) {
    double apart = 0, length = 0;
    for (int p = 0; p < network->parameter_count; p++) {
        const GradientPart a = now->parts[p][route], b = settled->parts[p][route];
        for (size_t i = 0; network->parameters[p].link == link && i < a.count && i < b.count; i++) {
            apart += pow(a.values[i] - b.values[i], 2);
            length += pow(b.values[i], 2);
        }
    }
    return length > 0 ? sqrt(apart / length) : NAN;
}

void probe_equilibrium(Run *run) {
    const int own = iterations_now(run);
    const int iterations[] = {
        own, (int)fmin(fmax(LONGER * own, LEAST_ITERATIONS), fmax(MOST_ITERATIONS, 2 * own))};
    Gradient gradients[2];
    if (own == 0 || !gradients_after(run, iterations, 2, WHOLE_GRADIENT, gradients))
        return;
    const Network *network = &run->learner.network;
    for (int link = 1; link < run->plan.layers; link++) {
        const double up = distance(network, &gradients[0], &gradients[1], link, ROUTE_UP);
        const double down = distance(network, &gradients[0], &gradients[1], link, ROUTE_DOWN);
        add_probed(run, "equilibrium", link + 1, 100 * fmax(up, down));
    }
    gradient_free(&gradients[0]);
    gradient_free(&gradients[1]);
}

/* Two successive iterations, as changes of the gradient. */
typedef struct {
    double first, second; /* their lengths */
    double cosine;        /* between them */
    double gradient;      /* the length of the gradient that lies between them */
} Moves;

static Moves moves_of(const Gradient gradients[3], int route) {
    double first = 0, second = 0, product = 0, middle = 0;
    for (int p = 0; p < gradients->parameters; p++) {
        const GradientPart a = gradients[0].parts[p][route], b = gradients[1].parts[p][route],
                           c = gradients[2].parts[p][route];
        for (size_t i = 0; a.values && b.values && i < c.count; i++) {
            const double one = b.values[i] - a.values[i], other = c.values[i] - b.values[i];
            first += one * one;
            second += other * other;
            product += one * other;
            middle += (double)b.values[i] * b.values[i];
        }
    }
    return (Moves){sqrt(first), sqrt(second), product / sqrt(first * second), sqrt(middle)};
}

/* Too high a rate makes each iteration undo the last, and the swing does not die down. An energy with no
 * lowest point makes each go further than the last. Small moves do not count, since a ReLU at its kink always
 * chatters. */
static bool is_unstable(Moves moves) {
    const double noticeable = 0.1, in_line = 0.7, undamped = 0.95, growing = 1.25;
    const bool swings = moves.cosine < -in_line && moves.second > undamped * moves.first;
    const bool runs_away = moves.cosine > in_line && moves.second > growing * moves.first;
    return (swings || runs_away) && moves.second > noticeable * moves.gradient;
}

void probe_stability(Run *run) {
    enum { SAMPLE = 4096 };
    /* While the label's error is still on its way down the layers, stable inference gathers speed too. */
    const int own = iterations_now(run), arrived = 4 * run->plan.layers, last = own > arrived ? own : arrived;
    const int iterations[] = {last - 2, last - 1, last};
    Gradient gradients[3];
    double swing = NAN;
    if (own >= 2 && gradients_after(run, iterations, 3, SAMPLE, gradients)) {
        for (int route = 0; route < DIRECTIONS; route++) {
            const Moves moves = moves_of(gradients, route);
            if (moves.gradient > 0)
                swing = fmax(swing, is_unstable(moves) ? moves.second / moves.gradient : 0);
        }
        for (int i = 0; i < 3; i++)
            gradient_free(&gradients[i]);
    }
    add_probed(run, "unstable", 0, 100 * swing);
}
