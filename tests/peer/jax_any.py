"""The same baseline in JAX, which PCX and JPC run on: each training step is one compiled program.

usage: jax_any.py RULE LAYERS [--shape 1x28x28] [--batch N] [--iterations T] ...
Prints training images a second. dbpc is the one-sweep form with two Adams; neither DBPC form pools.
"""
import os
import re
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import optax
from jax import Array, lax

from timing import parse, report

ACTIVATIONS = {"relu": jax.nn.relu, "gelu": jax.nn.gelu, "tanh": jnp.tanh, "leaky": jax.nn.leaky_relu}
Weights = list[dict[str, Array]]

args = parse(__doc__, rule=["backprop", "pc", "ipc", "dbpc", "dbpc_live", "alm", "dfa", "local"])
platform, _, number = args.device.partition(":")
if platform == "cpu":
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:args.threads])  # JAX uses every core that it may
jax.config.update("jax_platforms", platform)
jax.config.update("jax_default_device", jax.devices()[int(number or 0)])
jax.config.update("jax_default_matmul_precision", {"float32": "highest", "tf32": "high"}[args.precision])
f, adam, key = ACTIVATIONS[args.activation], optax.adam(1e-6), jax.random.PRNGKey(0)
LINKS = re.findall(r"(fc|conv)(\d+)(?:k(\d+))?( pool2)?", args.layers)
L, CLASSES = len(LINKS), int(LINKS[-1][1])
DIRECT = [0.02 * jax.random.normal(key, (CLASSES, int(link[1]))) for link in LINKS[:-1] if args.rule == "dfa"]


def product(w: Array, y: Array) -> Array:
    if w.ndim == 2:
        return y.reshape(len(y), -1) @ w
    return lax.conv_general_dilated(y, w, (1, 1), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC"))


def up(weights: Weights, i: int, y: Array) -> Array:
    a = product(weights[i]["w"], y) + weights[i].get("b", 0)
    a = a if i == L - 1 else f(a)
    return lax.reduce_window(a, -jnp.inf, lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "VALID") if LINKS[i][3] else a


def forward(weights: Weights, x: Array) -> list[Array]:
    y = [x]
    for i in range(L):
        y.append(up(weights, i, y[-1]))
    return y


def rising(weights: Weights, y: list[Array]) -> Array:
    return sum(((y[i + 1] - up(weights, i, y[i])) ** 2).sum() for i in range(L)) / 2


def falling(weights: Weights, y: list[Array]) -> Array:
    guesses = [jax.linear_transpose(partial(product, weights[i]["w"]), y[i])(y[i + 1])[0] for i in range(L)]
    return sum(((y[i] - f(guesses[i])) ** 2).sum() for i in range(L)) / 2


def errors(weights: Weights, y: list[Array]) -> list[Array]:
    return [y[i + 1] - up(weights, i, y[i]) for i in range(L)]


def moved(y: list[Array], slopes: list[Array]) -> list[Array]:
    return [y[0]] + [y[i] - 0.05 * slopes[i] for i in range(1, L)] + [y[L]]


def alm(weights: Weights, y: list[Array]) -> Weights:
    def energy(weights: Weights, y: list[Array], multipliers: list[Any]) -> Array:
        return sum(((e + m) ** 2).sum() for e, m in zip(errors(weights, y), multipliers)) / 2

    multipliers: list[Any] = [0] * L
    for t in range(args.iterations):
        if t > 0:
            multipliers = [m + e for m, e in zip(multipliers[:-1], errors(weights, y))] + [0]
        y = moved(y, jax.grad(energy, 1)(weights, y, multipliers))
    return jax.grad(energy)(weights, y, multipliers)


def dfa(weights: Weights, y: list[Array]) -> Weights:
    def loss(weights: Weights) -> Array:
        scores = up(weights, L - 1, y[L - 1])
        error = lax.stop_gradient(jax.nn.softmax(scores) - y[L])
        return (scores * error).sum() + sum((up(weights, i, y[i]) * (error @ DIRECT[i])).sum() for i in range(L - 1))

    return jax.grad(loss)(weights)


def local(weights: Weights, y: list[Array]) -> Weights:
    def loss(weights: Weights) -> Array:
        scores = [up(weights, i, y[i]) @ weights[i]["head"] for i in range(L - 1)] + [up(weights, L - 1, y[L - 1])]
        return sum(optax.softmax_cross_entropy(each, y[L]).sum() for each in scores)

    return jax.grad(loss)(weights)


def update(weights: Weights, state: Any, gradient: Weights) -> tuple[Weights, Any]:
    change, state = adam.update(gradient, state)
    return optax.apply_updates(weights, change), state


@partial(jax.jit, donate_argnums=(0, 1))
def step(weights: Weights, states: list[Any], x: Array, target: Array) -> tuple[Weights, list[Any]]:
    y = forward(weights, x)[:-1] + [target]
    if args.rule in ("backprop", "dbpc"):
        gradients = [jax.grad(lambda w: optax.softmax_cross_entropy(forward(w, x)[-1], target).mean())(weights)]
    elif args.rule in ("alm", "dfa", "local"):
        gradients = [{"alm": alm, "dfa": dfa, "local": local}[args.rule](weights, y)]
    else:
        for _ in range(args.iterations):
            moves = jax.grad(lambda y: rising(weights, y) + (0.1 * falling(weights, y) if len(states) > 1 else 0))(y)
            if args.rule == "ipc":
                weights, states[0] = update(weights, states[0], jax.grad(rising)(weights, y))
            y = moved(y, moves)
        gradients = [] if args.rule == "ipc" else [jax.grad(rising)(weights, y)]
    if len(states) > 1:
        gradients.append(jax.grad(falling)(weights, y))
    for i, gradient in enumerate(gradients):
        weights, states[i] = update(weights, states[i], gradient)
    return weights, states


def main() -> None:
    channels, height, width = map(int, args.shape.split("x"))
    x = y = jax.random.uniform(key, (args.batch, height, width, channels))
    weights: Weights = []
    for i, (kind, size, kernel, _) in enumerate(LINKS):
        fan_in = (y[0].size,) if kind == "fc" else (int(kernel or 3),) * 2 + y.shape[-1:]
        weights.append({"w": 0.02 * jax.random.normal(key, (*fan_in, int(size)))})
        if args.bias:
            weights[-1]["b"] = jnp.zeros(int(size))
        y = up(weights, i, y)
        if args.rule == "local" and i < L - 1:
            weights[-1]["head"] = 0.02 * jax.random.normal(key, (int(size), CLASSES))
    target = jax.nn.one_hot(jnp.arange(args.batch) % y.shape[1], y.shape[1])
    states = [adam.init(weights) for _ in range(1 + args.rule.startswith("dbpc"))]

    def train() -> None:
        nonlocal weights, states
        weights, states = step(weights, states, x, target)

    report(train, lambda: jax.block_until_ready((weights, states)), args)


if __name__ == "__main__":
    main()
