"""The reader that `uncertainty` plays against, who guesses each hidden value from the release.

A decision tree sorts each column's cells into contexts by the rest of the released row. Within a
context, the odds of a decoy u against a true value v are how often a set with both really hid u,
over how often it hid v. So a decoy that only ever stands beside one value soon earns nothing.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dilute.engine.kernels import ONE, Reals, bit, entry
from dilute.engine.local_search import LocalSearch
from mining.blocks import unpack
from mining.compiled import Bits, Codes, Flags, Ints, lowest_bit

P = dict(refits=(0.04, 0.15, 0.3, 0.5, 0.7), leaves=48, leaf=15, prior=2.0, memory=0.8, boost=3.0)
_MOST_SAMPLED_CLUES = 1_500_000  # rows times features, for one tree
_MOST_PAIRS = 2_000_000  # contexts times pairs of values, for one column
_PER_CLUE, _PER_TREE, _PER_CELL = 3e-8, 1.5e-3, 2e-8  # work


@dataclass
class _Tally:
    """One column's contexts."""

    prior: Reals  # [context, true value, 1]
    pairs: Reals  # [context, true value, member]: hidden cells, averaged over recent sweeps
    odds: Reals  # [context, true value, decoy]


class Reader:
    """A review that keeps the search's scores in step with its release."""

    def __init__(self, search: LocalSearch) -> None:
        self._problem, self._rng = search.pool.problem, search.rng
        self._refits, self._tallied_at = 0, 0.0
        self._tallies: list[_Tally] = []
        self.refit(search, learn=False)

    def __call__(self, search: LocalSearch, progress: float) -> None:
        if self._refits < len(P["refits"]) and progress >= P["refits"][self._refits]:
            self._refits = sum(progress >= due for due in P["refits"])
            self.refit(search)
        elif search.sweeps >= self._tallied_at + 0.5:
            self._tally(search, P["memory"])

    def refit(self, search: LocalSearch, learn: bool = True) -> None:
        original, release = self._problem.original, search.release
        unsure = np.bitwise_or.reduceat(release.sup & ~release.inf, release.starts[:-1], axis=0)
        clues = np.vstack([release.sup, unsure])
        owner = np.r_[release.column_of, : len(unsure)]
        sampled = min(release.rows, max(_MOST_SAMPLED_CLUES // len(clues), 500))
        sample = unpack(clues, sampled).T  # rows are in random order
        contexts = [
            self._contexts(column, clues, sample, np.flatnonzero(owner != column), search)
            if learn
            else np.zeros(release.rows, np.int64)
            for column in range(len(original.columns))
        ]
        sizes = np.diff(original.starts)
        ends = np.cumsum([(c.max() + 1) * size**2 for c, size in zip(contexts, sizes, strict=True)])
        odds, self._pairs = np.ones((2, ends[-1]), np.float32)
        profile = np.empty_like(search.menus.anchor)
        self._tallies = []
        for column, (context, size) in enumerate(zip(contexts, sizes, strict=True)):
            span = slice(ends[column - 1] if column else 0, ends[column])
            start = original.starts[column]
            kind = context * size + search.menus.anchor[:, column] - start
            profile[:, column] = span.start + kind * size - start
            seen = np.bincount(
                kind[original.columns[column].single], minlength=(context.max() + 1) * size
            )
            seen = seen.reshape(-1, size, 1)
            seen = seen + (seen.sum(axis=0) + 1e-3) / (seen.sum() + 1)
            prior = (P["prior"] * seen / seen.sum(axis=1, keepdims=True)).astype(np.float32)
            views = (flat[span].reshape(-1, size, size) for flat in (self._pairs, odds))
            self._tallies.append(_Tally(prior, *views))
        search.menus = search.menus._replace(profile=profile, odds=odds)
        self._tally(search, 0.0)

    def _contexts(
        self, column: int, clues: Bits, sample: Flags, usable: Ints, search: LocalSearch
    ) -> Ints:
        from sklearn.tree import DecisionTreeClassifier

        cells = self._problem.original.columns[column]
        contexts = np.zeros(len(cells), np.int64)
        rows = np.flatnonzero(cells.single[: len(sample)])
        leaves = min(P["leaves"], _MOST_PAIRS // len(cells.domain) ** 2)
        if leaves < 2 or len(rows) < 2 * P["leaf"] or not search.clock.left:
            return contexts
        hidden = sample[rows, len(search.release.sup) + column]
        learner = DecisionTreeClassifier(
            criterion="entropy",
            max_leaf_nodes=leaves,
            min_samples_leaf=P["leaf"],
            random_state=int(self._rng.integers(2**31)),
        )
        tree = learner.fit(
            sample[rows][:, usable], cells.codes[rows], 1 + P["boost"] * hidden
        ).tree_
        branches = np.column_stack([tree.children_left, tree.children_right])
        _descend(clues, usable[np.maximum(tree.feature, 0)], branches, contexts)
        search.clock.spend(_PER_TREE + _PER_CLUE * sample.size + _PER_CELL * len(cells))
        return np.asarray((np.cumsum(tree.children_left < 0) - 1)[contexts])

    def _tally(self, search: LocalSearch, memory: float) -> None:
        release, menus = search.release, search.menus
        self._pairs *= memory
        hiding = self._problem.original.inf & ~release.inf
        hidden = np.bitwise_or.reduceat(hiding, release.starts[:-1], axis=0)
        _count_pairs(release.sup, hidden, release.column_of, menus.profile, 1 - memory, self._pairs)
        for tally in self._tallies:
            as_truth = tally.pairs + tally.prior
            np.divide(as_truth.transpose(0, 2, 1), as_truth, out=tally.odds)
        self._tallied_at = search.sweeps
        search.clock.spend(_PER_CELL * (menus.profile.size + len(self._pairs) / 4 + 5000))


@entry
def _descend(clues: Bits, clue_at: Ints, branches: Ints, leaves: Ints) -> None:
    for row in range(len(leaves)):
        node = 0
        while branches[node, 0] >= 0:
            node = branches[node, bit(clues[clue_at[node], row >> 6], row)]
        leaves[row] = node


@entry
def _count_pairs(
    sup: Bits, hidden: Bits, column_of: Ints, profile: Codes, weight: float, pairs: Reals
) -> None:
    for word in range(sup.shape[1]):
        for value in range(len(sup)):
            rest = sup[value, word] & hidden[column_of[value], word]
            while rest:
                pairs[profile[word * 64 + lowest_bit(rest), column_of[value]] + value] += weight
                rest &= rest - ONE
