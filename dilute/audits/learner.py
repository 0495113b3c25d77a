"""The strong reader: a random forest and the logistic model, which vote equally."""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from dilute.audits.linear import linear_beliefs
from dilute.audits.quiz import Quiz
from mining.compiled import Flags, Floats

_LINEAR_STEPS = 30


@dataclass(frozen=True)
class StrongLearner:
    """The forest finds interactions; the logistic model adds up many faint clues."""

    trees: int
    seed: int

    def __call__(self, quiz: Quiz, taught: Flags, asked: Flags) -> Floats:
        linear = linear_beliefs(quiz, taught, asked, _LINEAR_STEPS)
        return linear + self._forest_beliefs(quiz, taught, asked)

    def _forest_beliefs(self, quiz: Quiz, taught: Flags, asked: Flags) -> Floats:
        forest = RandomForestClassifier(
            self.trees, min_samples_leaf=3, max_features=0.25, random_state=self.seed
        )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The number of unique classes")  # on tiny samples
            forest.fit(quiz.clues[taught], quiz.answer[taught])
        beliefs = np.full(quiz.choices[asked].shape, 1e-4)  # for choices that no tree votes for
        beliefs[:, forest.classes_] += forest.predict_proba(quiz.clues[asked])
        beliefs *= quiz.choices[asked]
        return np.asarray(beliefs / beliefs.sum(axis=1, keepdims=True))
