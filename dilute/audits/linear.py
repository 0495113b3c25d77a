"""The quick reader: a logistic model of which member of a set is true, in plain numpy."""

import numpy as np

from dilute.audits.quiz import Clues, Quiz
from mining.compiled import Flags, Floats

_STEP_SIZE, _MOMENTUM = 0.25, 0.7
_SHRINKAGE = 1.0  # the precision of each weight's normal prior


def linear_beliefs(quiz: Quiz, taught: Flags, asked: Flags, steps: int = 15) -> Floats:
    """Fit a softmax over each cell's own choices, by gradient steps scaled as in AdaGrad."""
    clues = np.vstack([(quiz.clues - quiz.clues.mean(axis=0)).T, np.ones(len(taught), np.float32)])
    barred = np.where(quiz.choices.T, np.float32(0), np.float32(-1e4))
    seen, offered = clues.compress(taught, axis=1), barred.compress(taught, axis=1)
    right = quiz.answer[taught] == np.arange(len(barred))[:, None]
    weights, velocity, scale = np.zeros((3, len(barred), len(clues)), np.float32)
    for _ in range(steps):
        gradient = (_softmax(weights @ seen + offered) - right) @ seen.T + _SHRINKAGE * weights
        scale += gradient**2
        velocity = _MOMENTUM * velocity + gradient / np.sqrt(scale + 1)
        weights -= _STEP_SIZE * velocity
    return _softmax(weights @ clues[:, asked] + barred[:, asked]).T.astype(np.float64)


def _softmax(scores: Clues) -> Clues:
    # The floor keeps subnormal numbers, which are slow, out of the products.
    odds = np.exp(np.maximum(scores - scores.max(axis=0), -30))
    return np.asarray(odds / odds.sum(axis=0))
