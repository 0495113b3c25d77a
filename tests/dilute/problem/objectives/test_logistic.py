import numpy as np
from sklearn.linear_model import LogisticRegression

from dilute.problem.objectives.logistic import fit_logistic


def examples(rows=600):
    rng = np.random.default_rng(0)
    features = (rng.random((rows, 6)) < 0.3).astype(np.float32)
    scores = features @ rng.normal(size=(6, 3)) + rng.gumbel(size=(rows, 3))
    return features, scores, rng


def test_weighted_fit_agrees_with_scikit_learn():
    features, scores, rng = examples()
    labels, weights = scores.argmax(axis=1), rng.integers(1, 5, len(features)) * 1.0
    ours = fit_logistic(features, labels, 3, row_weights=weights, penalty=10)
    theirs = LogisticRegression().fit(features, labels, weights / 10)
    assert np.abs(ours.probabilities(features) - theirs.predict_proba(features)).max() < 0.02


def test_choices_among_allowed_classes_give_the_model_of_free_choices():
    features, scores, rng = examples(6000)
    allowed = np.ones(scores.shape, bool)
    allowed[rng.random(len(scores)) < 0.8, 0] = False
    labels = np.where(allowed, scores, -np.inf).argmax(axis=1)
    free = fit_logistic(features, scores.argmax(axis=1), 3).probabilities(features)
    model = fit_logistic(features, labels, 3, allowed=allowed)
    assert np.abs(model.probabilities(features) - free).mean() < 0.03
    assert model.probabilities(features, allowed)[~allowed].max() < 1e-9


def test_a_class_that_never_occurs_is_never_the_guess():
    features = np.zeros((5, 2), np.float32)
    model = fit_logistic(features, np.full(5, 2), 4)
    assert (model.probabilities(features)[:, 2] > 0.9).all()
