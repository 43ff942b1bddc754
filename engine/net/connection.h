/* The map between two layers, in both directions, without bias or activation. It is linear, except that max
 * pooling keeps the choices of the latest connection_up for the adjoint and the gradient. */
#pragma once

#include "net/network.h"

typedef struct {
    const Slice *slice;
    const LinkPlan *plan;
    Weights *up, *down, *back; /* `back` serves down*; all are the same unless untied */
    bool back_learns;          /* from the same gradient as `up` */
    Stretch stretch;
    float pixel_share;          /* one pixel's part in a channel's mean */
    Tensor *unpooled, *staging; /* on the weights' side of any pooling or averaging */
    double *operations;         /* counts multiply-adds */
} Connection;

Connection connection_create(const Network *network, int link, const Slice *slice, double *operations);

void connection_up(const Connection *connection, Tensor *below, Tensor *above, bool rectify);
void connection_down(const Connection *connection, Tensor *above, Tensor *below, bool rectify);
void connection_up_adjoint(const Connection *connection, Tensor *above, Tensor *below);   /* down* */
void connection_down_adjoint(const Connection *connection, Tensor *below, Tensor *above); /* up* */

/* Add scale * the derivative of <error, up(below)>, or of <error, down(above)>, to the weights' gradient. */
void connection_up_gradient(const Connection *connection, Tensor *below, Tensor *error, float scale);
void connection_down_gradient(const Connection *connection, Tensor *above, Tensor *error, float scale);
