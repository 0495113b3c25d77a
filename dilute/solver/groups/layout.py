"""Between a problem's bit sets of rows and the arrays that grouping works on."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dilute.problem.constraints.groups import Groups, number_alike
from dilute.problem.problem import Problem
from dilute.solver.bits import ONE
from dilute.solver.groups.labels import Labelling
from dilute.solver.groups.partition import Population
from mining.blocks import Blocks, pack, unpack
from mining.compiled import Bits, Codes, Flags, Floats, Ints, leaf, lowest_bit


class Grouping(NamedTuple):
    """Each row's group, numbered from 0, and each group's label."""

    group_of: Codes
    labels: Bits


@dataclass(frozen=True, eq=False, repr=False)
class Layout:
    """Kinds are sorted by stratum, and then by their cells, the smallest domain first."""

    problem: Problem
    groups: Groups
    places: Ints  # of the quasi-identifiers among the problem's columns
    codes: Codes  # [quasi-identifier, kind]: the cell, with 0 for `?`
    labelling: Labelling
    population: Population

    @classmethod
    def of(cls, problem: Problem, groups: Groups) -> Layout:
        places, rows = np.flatnonzero(problem.formulation.grouped), problem.original.rows
        columns = [problem.original.columns[place] for place in places]
        strata = groups.strata(problem)
        kind = number_alike([strata, *(column.codes for column in columns)], rows)
        example = _examples(kind)
        by_size = np.argsort([len(column.domain) for column in columns], kind="stable")
        codes = np.array([columns[column].codes[example] + 1 for column in by_size], np.int32)
        order = np.lexsort([*codes[::-1], strata[example]])
        kind, example = np.argsort(order)[kind], example[order]
        columns = [column.take(example) for column in columns]
        secrets = np.array(groups.secrets(problem), np.int32).reshape(-1, rows).T
        first_secret = np.cumsum([0, *(secrets.max(axis=0) + 1)], dtype=np.int64)
        population = Population(
            kind.astype(np.int32),
            np.hstack([pack(column.members_by_code())[column.codes] for column in columns]),
            np.column_stack([column.single for column in columns]),
            strata[example].astype(np.int32),
            np.array([] if groups.people is None else groups.people, np.int32),
            np.where(secrets < 0, -1, secrets + first_secret[:-1]).astype(np.int32, order="C"),
            first_secret,
            groups.min_group,
            groups.min_diversity,
        )
        codes = np.array([column.codes + 1 for column in columns], np.int32)
        return cls(problem, groups, places, codes, _labelling(problem, places), population)

    @property
    def descriptors(self) -> Flags:
        """Which of the problem's descriptors are the quasi-identifiers' values."""
        return np.asarray(self.problem.formulation.grouped[self.problem.original.column_of])

    def floor(self, grouping: Grouping) -> Blocks:
        sup = self.problem.original.sup.copy()
        _write(*grouping, self.labelling.first_descriptor, sup)
        return self.problem.widened(sup)

    def grouping(self, release: Blocks) -> Grouping | None:
        """The release's groups, if they are all valid."""
        group_of = self.groups.group_of(self.problem, release)
        if self.groups.lacking(self.problem, group_of).any():
            return None
        example = _examples(group_of)
        cells = (unpack(release.sup[release.span(place)], release.rows) for place in self.places)
        labels = np.hstack([pack(members[:, example].T) for members in cells])
        return Grouping(group_of.astype(np.int32), labels)

    def bits(self, grouping: Grouping) -> float:
        """The weighted bits that the labels lose."""
        released = self.label_bits(grouping.labels)[grouping.group_of].sum()
        return float(released - self.label_bits(self.population.cells)[self.population.kind].sum())

    def widths(self, labels: Bits) -> Ints:
        """`[label, quasi-identifier]`: the number of values."""
        counts = np.bitwise_count(labels).astype(np.int64)
        return np.add.reduceat(counts, self.labelling.first_word[:-1], axis=1)

    def label_bits(self, labels: Bits) -> Floats:
        return np.asarray(np.log2(np.maximum(self.widths(labels), 1)) @ self.labelling.weights)


def _examples(numbers: Ints) -> Ints:
    """A row for each number."""
    examples = np.empty(numbers.max() + 1, np.int64)
    examples[numbers] = np.arange(len(numbers))
    return examples


def _labelling(problem: Problem, places: Ints) -> Labelling:
    formulation, starts = problem.formulation, problem.original.starts
    sizes = np.diff(starts)[places]
    words = -(-sizes // 64)
    first_word = np.r_[0, np.cumsum(words)]
    offsets = 64 * (np.arange(first_word[-1]) - np.repeat(first_word[:-1], words))
    shapes, first_shape = [], [0]
    for column, place in enumerate(places.tolist()):
        if place in formulation.hierarchies:
            listed = [s for s in formulation.hierarchies[place] if len(s) >= formulation.min_set]
            for shape in [*listed, range(sizes[column])]:
                shapes.append(np.zeros(64 * first_word[-1], np.bool_))
                shapes[-1][64 * first_word[column] + np.array(shape)] = True
        first_shape.append(len(shapes))
    ordered = np.array([formulation.ordered.get(place, 0) for place in places.tolist()])
    return Labelling(
        first_word,
        np.repeat(starts[places], words) + offsets,
        np.repeat(np.cumsum(sizes) - sizes, words) + offsets,
        sizes,
        problem.scores.weights[places],
        formulation.kept[places] | (sizes < formulation.min_set),
        (ordered > 0) | (np.diff(first_shape) > 0) | (formulation.min_set > 2),
        ordered,
        np.array(first_shape),
        pack(np.array(shapes, np.bool_).reshape(-1, 64 * first_word[-1])),
        formulation.min_set,
        np.log2(np.maximum(np.arange(sizes.max() + 1), 1)),
    )


@leaf
def _write(group_of: Codes, labels: Bits, first_descriptor: Ints, sup: Bits) -> None:
    for row in range(len(group_of)):
        row_bit = ONE << np.uint64(row & 63)
        for word in range(labels.shape[1]):
            rest = labels[group_of[row], word]
            while rest:
                sup[first_descriptor[word] + lowest_bit(rest), row >> 6] |= row_bit
                rest &= rest - ONE
