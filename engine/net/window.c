#include "net/window.h"

Window window_of(const Node *node) {
    const int side = (int)node->numbers[WINDOW_SIDE], stride = (int)node->numbers[WINDOW_STRIDE];
    return (Window){side, stride ? stride : side, (int)node->numbers[WINDOW_PADDING]};
}

/* As in PyTorch, a window that rounding up adds must start inside the map. */
static int window_count(Window window, bool rounds_up, int length) {
    const int room = length + 2 * window.padding - window.side + (rounds_up ? window.stride - 1 : 0);
    const int count = room < 0 ? 0 : room / window.stride + 1;
    return count - ((count - 1) * window.stride >= length + window.padding);
}

bool window_fit(Node *node, const Shape *in, Error *error) {
    const Window window = window_of(node);
    if (2 * window.padding > window.side)
        return bad_input(error, "'%s' has more padding than half its side", node->word);
    node->shape.height = window_count(window, node->numbers[WINDOW_ROUNDS_UP] != 0, in->height);
    node->shape.width = window_count(window, node->numbers[WINDOW_ROUNDS_UP] != 0, in->width);
    return (node->shape.height > 0 && node->shape.width > 0) ||
           bad_input(error, "'%s' does not fit the %dx%d maps", node->word, in->height, in->width);
}

float window_scale(const Call *call) {
    const Window window = window_of(call->node);
    const int span = window.stride < window.side ? window.stride : window.side;
    return call->route == ROUTE_DOWN || call->route == ROUTE_DOWN_ADJOINT ? (float)(span * span) : 1;
}
