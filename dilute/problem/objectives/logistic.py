"""Multinomial logistic regression, for the default objective's reader and for the audit's.

scikit-learn's takes longer to import than a short search runs, and cannot restrict each row to
the classes that its set allows. These products are small: fit with one BLAS thread.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from mining.compiled import Flags, Floats

Matrix = NDArray[np.float32]

_BARRED = np.float32(-1e4)  # added to the score of a class that a row does not allow
_LEAST_LOG_ODDS = -30  # keeps subnormal numbers, which are slow, out of the products
_INTERCEPT_PENALTY = 0.01  # only so that a class which never occurs has a finite intercept
_TOLERANCE = 1e-4  # relative gain of a step; less changes hardly any guess


@dataclass(frozen=True, eq=False)
class Logistic:
    weights: Matrix  # [feature, class]
    intercepts: Matrix  # [class]

    def scores(self, features: Matrix) -> Matrix:
        """`[row, class]` log probabilities, up to a constant in each row."""
        return features @ self.weights + self.intercepts

    def probabilities(self, features: Matrix, allowed: Flags | None = None) -> Matrix:
        """`[row, class]`, given that each row's class is among those `allowed`."""
        return _softmax(self.scores(features).T + _barriers(allowed)).T


def fit_logistic(
    features: Matrix,
    labels: NDArray[np.integer],
    classes: int,
    *,
    allowed: Flags | None = None,
    row_weights: NDArray[np.floating] | None = None,
    penalty: float = 1.0,
    iterations: int = 20,
) -> Logistic:
    """Minimise the weighted log loss plus `penalty` times half the squared weights, by L-BFGS.

    `features` is `[row, feature]` and `labels` are below `classes`. With `allowed`, which is
    `[row, class]`, each row's label is explained as a choice among its own classes.
    """
    rows = np.arange(len(labels))
    mass = np.asarray(np.ones(len(rows)) if row_weights is None else row_weights, np.float32)
    means = mass @ features / mass.sum()
    design = np.ones((len(rows), len(means) + 1), np.float32)
    np.subtract(features, means, out=design[:, :-1])
    penalties = np.append(np.full(len(means), penalty), _INTERCEPT_PENALTY)
    barriers = _barriers(allowed)

    start = np.zeros((classes, len(penalties)))
    offered = mass.sum() if allowed is None else mass @ allowed
    start[:, -1] = np.log((np.bincount(labels, mass, classes) + 0.5) / (offered + 1))
    # Centring, and scaling by the Hessian's diagonal at the start, let a few steps suffice.
    first = _softmax(start[:, -1:].astype(np.float32) + barriers)
    scale = 1 / np.sqrt((first * (1 - first) * mass) @ np.square(design) + penalties)

    def loss_and_gradient(step: Floats) -> tuple[float, Floats]:
        weights = start + scale * step.reshape(start.shape)
        errors = _softmax(weights.astype(np.float32) @ design.T + barriers)
        loss = -np.log(errors[labels, rows], dtype=np.float64) @ mass
        errors[labels, rows] -= 1
        gradient = (errors * mass) @ design + penalties * weights
        return loss + (penalties * weights**2).sum() / 2, (scale * gradient).ravel()

    options = {"maxiter": iterations, "ftol": _TOLERANCE}
    found = minimize(
        loss_and_gradient, np.zeros(start.size), jac=True, method="L-BFGS-B", options=options
    )
    fitted = (start + scale * found.x.reshape(start.shape)).T.astype(np.float32)
    return Logistic(fitted[:-1], fitted[-1] - means @ fitted[:-1])


def _barriers(allowed: Flags | None) -> Matrix:
    if allowed is None:
        return np.zeros((1, 1), np.float32)
    return np.ascontiguousarray(~allowed.T * _BARRED)


def _softmax(scores: Matrix) -> Matrix:
    """Of `[class, row]` scores: numpy reduces far faster across rows than within short ones."""
    odds = np.exp(np.maximum(scores - scores.max(axis=0), _LEAST_LOG_ODDS))
    return np.asarray(odds / odds.sum(axis=0))
