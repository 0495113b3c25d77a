"""Between tables and the engine: shuffling the rows in, and turning bit sets back into cells."""

from __future__ import annotations

from dataclasses import dataclass, replace
from importlib import import_module

import numpy as np
import pandas as pd

from dilute.api.optimize.shortfall import lacks_decoys
from dilute.engine.clock import Clock
from dilute.engine.formulation import Brief, formulate
from dilute.engine.menus import UNCERTAINTY
from dilute.engine.phases import load_kernels
from dilute.engine.problem import Problem
from dilute.engine.progress import Progress, Watcher
from dilute.engine.solve import solve
from dilute.engine.warm import WarmStart
from dilute.preparation.prepared import Prepared
from mining.blocks import Blocks, pack, unpack
from mining.compiled import Bits, Ints
from mining.table import Column, Table
from mining.thresholds import Thresholds

_HOPELESS_SECONDS = 3  # enough to say how far an impossible requirement gets


@dataclass(frozen=True, eq=False)
class Widening:
    """A table as the engine gets it. Its rows are shuffled, so that their order leaves no trace."""

    prepared: Prepared
    brief: Brief
    order: Ints
    problem: Problem

    @classmethod
    def of(cls, prepared: Prepared, thresholds: Thresholds, brief: Brief, order: Ints) -> Widening:
        if brief.row_need is not None:
            brief = replace(brief, row_need=brief.row_need[order])
        original = Blocks.of(prepared.mined.take(order), prepared.decision)
        return cls(prepared, brief, order, formulate(original, thresholds, brief))

    def with_budget(self, budget: int) -> Widening:
        brief, problem = replace(self.brief, budget=budget), self.problem
        return replace(
            self, brief=brief, problem=formulate(problem.original, problem.thresholds, brief)
        )

    def load_code(self) -> None:
        """Do the slow imports and load the kernels, before the search's clock starts."""
        load_kernels(self.problem)
        if self.problem.menus.objective == UNCERTAINTY:
            import_module("dilute.engine.reader")

    def search(
        self, clock: Clock, rng: np.random.Generator, warm: WarmStart | None, watcher: Watcher
    ) -> Progress:
        problem, start = self.problem, None
        fit_reader = problem.menus.objective == UNCERTAINTY
        if warm is not None:
            start = problem.widened(problem.original.sup | _on_menus(problem, warm.sup))
            if fit_reader and len(warm.odds):
                menus = problem.menus._replace(
                    profile=warm.profile, odds=warm.odds, floor=float(warm.floor)
                )
                problem, fit_reader = replace(problem, menus=menus), False
        if lacks_decoys(problem):
            clock = clock.part(1, _HOPELESS_SECONDS)
        return solve(problem, clock, rng, start=start, fit_reader=fit_reader, watcher=watcher)

    def warm_start(self, progress: Progress) -> WarmStart:
        menus = progress.problem.menus
        kept = slice(None if menus.objective == UNCERTAINTY else 0)
        return WarmStart(
            self.order,
            progress.best.release.sup,
            menus.profile[kept],
            menus.odds[kept],
            np.array(menus.floor),
        )

    def table(self, release: Blocks) -> Table:
        """The release as the prepared table's columns, in its row order."""
        back = np.argsort(self.order)
        return self.prepared.table.replacing(
            _column(column, release.sup[release.span(index)]).take(back)
            for index, column in enumerate(release.columns)
        )


def _on_menus(problem: Problem, sup: Bits) -> Bits:
    """The decoys of those cells whose decoys are all allowed. Part of a set may not be."""
    original = problem.original
    decoys = sup & ~original.sup
    barred = original.by_column(decoys & ~problem.menus.allowed)
    return np.asarray(decoys & ~barred[original.column_of])


def _column(original: Column, sup: Bits) -> Column:
    members = unpack(sup, len(original))
    wide = np.flatnonzero(original.known & (members.sum(axis=0, dtype=np.int32) > 1))
    sets = members[:, wide].T
    kinds = np.zeros(len(wide), np.int64)
    for words in pack(sets).T:
        parts, distinct = pd.factorize(words)
        kinds = pd.factorize(kinds * len(distinct) + parts)[0]
    examples = np.zeros(kinds.max(initial=-1) + 1, np.int64)
    examples[kinds] = np.arange(len(wide))
    codes = original.codes.copy()
    codes[wide] = len(original.domain) + kinds
    return replace(original, codes=codes, sets=sets[examples])
