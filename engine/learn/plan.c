#include "learn/plan.h"

#include "learn/rule.h"

void plan_feedback(Learner *learner, bool untied) {
    learner->network.wiring.goes_down = true;
    learner->network.wiring.untied = untied;
    learner->reconstructs = 2;
}

void plan_factors(Learner *learner) {
    const json_t *given = learner->settings;
    learner->factors[ROUTE_UP] = json_object_get(given, "beta_c") ? "beta_c" : NULL;
    learner->factors[ROUTE_DOWN] = json_object_get(given, "beta_r") ? "beta_r" : NULL;
}

void plan_as_dbpc(Learner *learner) {
    const json_t *given = learner->settings;
    plan_factors(learner);
    plan_feedback(learner, setting_is(given, "feedback", "untied"));
    learner->network.wiring.reshaped = setting_is(given, "feedback", "reshape");
}

void plan_transport(Learner *learner) {
    Wiring *wiring = &learner->network.wiring;
    wiring->untied = wiring->v_carries_errors = !setting_is(learner->settings, "feedback", "transpose");
    wiring->v_starts_as_w = setting_is(learner->settings, "feedback", "copied");
    wiring->v_follows_w = wiring->v_starts_as_w || setting_is(learner->settings, "feedback", "learned");
}

bool plan_needs_dense_links(const Learner *learner, const char *who, Error *error) {
    const Architecture *architecture = &learner->network.architecture;
    for (const Node *node = architecture->nodes + 1; node < architecture->nodes + architecture->node_count;
         node++)
        if (!node_is_dense(node) || node != architecture->nodes + node->link) {
            bad_input(error, "%s needs dense layers only, one to a link, and cannot serve '%s'", who,
                      node->word);
            return architecture_blame(node, error);
        }
    return true;
}

bool plan_needs_linear_links(const Learner *learner, Error *error) {
    const Architecture *architecture = &learner->network.architecture;
    for (int l = 1; l < architecture->layers; l++) {
        const Node *node = &architecture->nodes[architecture->links[l].obstacle];
        if (!architecture->links[l].obstacle)
            continue;
        if (node->op->nonlinear)
            bad_input(error, "rule %s needs a way down, and there is none through '%s'", learner->rule->name,
                      node->word);
        else
            bad_input(
                error,
                "rule %s needs a way down, and there is none through the activation of '%s' inside a link; "
                "pool before f, as in conv32 pool2, give a block one layer, as in res(conv32), or write "
                "linear "
                "after its inner ones",
                learner->rule->name, node->word);
        return architecture_blame(node, error);
    }
    return true;
}
