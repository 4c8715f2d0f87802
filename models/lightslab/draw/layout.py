"""Where to put a graph's nodes."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from lightslab.wires import Wires

NEAREST = 0.7  # the room that a node is given, where an edge is 1 long
_ROUNDS = 200


def positions(wires: Wires) -> NDArray[np.float64]:
    """Points that lie about as far apart as their nodes are edges apart: stress majorisation."""
    count = wires.light_count
    wanted = _hops(wires)
    weights = np.divide(1, wanted**2, out=np.zeros_like(wanted), where=wanted > 0)
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights)
    points = _first_guess(wanted)
    for _ in range(_ROUNDS):
        apart = np.linalg.norm(points[:, None] - points, axis=2) + np.eye(count)
        pull = weights * wanted / np.maximum(apart, 1e-9)
        points = inverse @ (np.diag(pull.sum(axis=1)) - pull) @ points
    return _spread(points)


def _spread(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """Push apart the nodes that crowd one another."""
    for _ in range(_ROUNDS):
        away = points[:, None] - points
        apart = np.maximum(np.linalg.norm(away, axis=2, keepdims=True), 1e-9)
        points = points + (away * np.maximum(NEAREST / apart - 1, 0)).sum(axis=1) / 2
    return points


def _hops(wires: Wires) -> NDArray[np.float64]:
    """Shortest paths. Separate parts count as a little further apart than the longest."""
    hops = np.full((wires.light_count,) * 2, np.inf)
    hops[wires.buttons, wires.lights] = hops[wires.lights, wires.buttons] = 1
    np.fill_diagonal(hops, 0)
    for via in range(len(hops)):
        np.minimum(hops, hops[:, via, None] + hops[via], out=hops)
    joined = np.isfinite(hops)
    return np.where(joined, hops, 1 + hops[joined].max() * 0.7)


def _first_guess(wanted: NDArray[np.float64]) -> NDArray[np.float64]:
    """Classical scaling, nudged so that nodes with the same neighbours do not coincide."""
    count = len(wanted)
    centring = np.eye(count) - 1 / count
    values, vectors = np.linalg.eigh(-centring @ wanted**2 @ centring / 2)
    widest = (vectors * np.sqrt(np.abs(values)))[:, ::-1][:, :2]
    nudged: NDArray[np.float64] = widest + np.random.default_rng(0).normal(0, 0.01, (count, 2))
    return nudged
