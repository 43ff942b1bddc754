/* One thread's use of a link, in both directions, short of the f at either end. */
#pragma once

#include "base/owner.h"
#include "net/network.h"
#include "net/prediction.h"

typedef struct Connection Connection;

/* By link. They share their temporaries, so only one is at work at a time. */
Connection **connections_create(const Network *network, Pass *pass, Owner *owner);

/* The way up, with its biases. The adjoint and the gradient are those at the latest `below`, which must keep
 * its values until they are taken. */
void connection_up(const Connection *connection, Tensor *below, Tensor *above, Epilogue epilogue);

/* Adds scale * the derivative of <error, up(below)> to the gradients, unless scale is 0, and passes the error
 * to `out`, unless that is NULL. `below` may then be NULL too. */
void connection_back(const Connection *connection, Tensor *below, Tensor *error, float scale, Tensor *out,
                     Epilogue epilogue);

/* The way down, for a link with no obstacle: a stride becomes a transposed convolution, pooling upsamples,
 * and a skip adds. It is linear. */
void connection_down(const Connection *connection, Tensor *above, Tensor *below, Epilogue epilogue);
void connection_down_adjoint(const Connection *connection, Tensor *below, Tensor *above,
                             Epilogue epilogue); /* up* */
void connection_down_gradient(const Connection *connection, Tensor *above, Tensor *error, float scale);
