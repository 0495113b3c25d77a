"""Checking a release against its original, with nothing but the two and the manifest."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dilute.preparation.prepared import Prepared
from dilute.releases.diversity import Demand, ShortGroup, find_short_group
from dilute.releases.manifest import Manifest, StatedGroups, same_rules
from dilute.releases.pairing import RowPairs
from dilute.releases.release import Release
from dilute.releases.rows import number_groups
from dilute.releases.trie import NO_ROW
from dilute.releases.verdict import Check, Verdict, compare_rules
from dilute.witnesses import deduce
from mining.compiled import Ints


def verify_release(
    prepared: Prepared,
    release: Release,
    stated: Manifest | None,
    rng: np.random.Generator | None = None,
) -> tuple[Verdict, Ints | None]:
    """The verdict and, if the rows pair off, the original row of each released row.

    Rules are compared by `release.manifest`, which the user may have overruled or made up. The
    promises are those of `stated`, the manifest that came with the release, if one did.
    """
    verdict, rules = compare_rules(prepared.mined, release.mined, release.manifest)
    pairs = RowPairs(prepared.table, release.table)
    pairing, partners = _pair(pairs, rng)
    checks = [pairing]
    if stated and stated.thresholds == verdict.thresholds and not same_rules(rules, stated.rules):
        checks.append(Check(False, "its manifest lists other rules than it has"))
    if stated and stated.groups:
        checks += _check_groups(pairs, partners, prepared.people, stated.groups)
    if stated and stated.no_deducible_cells and partners is not None:
        checks.append(_check_deduction(pairs, release, stated))
    return replace(verdict, checks=tuple(checks)), partners


def _pair(pairs: RowPairs, rng: np.random.Generator | None) -> tuple[Check, Ints | None]:
    rows, original_rows = len(pairs.release), len(pairs.original)
    if rows != original_rows:
        return Check(False, f"it has {rows:,} rows where the original has {original_rows:,}"), None
    partners = pairs.pair_most(rng)
    if len(unpaired := np.flatnonzero(partners == NO_ROW)):
        fault = (
            f"its rows do not pair off with original rows that they contain ({len(unpaired):,} "
            f"left over, such as row {unpaired[0] + 1:,})"
        )
        return Check(False, fault), None
    text = "the released rows pair off one to one with original rows that they contain"
    return Check(True, text), partners


def _check_groups(
    pairs: RowPairs, partners: Ints | None, people: Ints | None, stated: StatedGroups
) -> Iterator[Check]:
    """Sizes in rows stand in the release. People and true values depend on the pairing."""
    groups = number_groups(pairs.release.select(stated.quasi))
    sizes = np.bincount(groups)
    if sizes.min() < stated.min_group:
        fault = (
            f"{(sizes < stated.min_group).sum():,} of its groups have fewer than "
            f"{stated.min_group:,} rows, such as that of row {sizes[groups].argmin() + 1:,}"
        )
        yield Check(False, fault)
        return
    yield Check(True, f"the smallest group on {', '.join(stated.quasi)} has {sizes.min():,} rows")
    if partners is None:
        return
    demands: dict[str, Demand] = {}
    if stated.counts_people and people is None:
        yield Check(False, "its groups count people, but the original does not say whose a row is")
    elif stated.counts_people and people is not None:
        demands["people"] = Demand(people, stated.min_group)
    for name in stated.sensitive if stated.min_diversity > 1 else ():
        column = pairs.original[name]
        labels = np.where(column.single, column.codes, -1)
        demands[f"different true values of {name!r}"] = Demand(labels, stated.min_diversity)
    wanted = [f"{demand.least:,} {what}" for what, demand in demands.items()]
    if short := find_short_group(pairs, partners, groups, list(demands.values())):
        yield Check(False, _shortage(short, wanted[short.demand]))
    elif wanted:
        yield Check(True, f"one such pairing gives every group {' and '.join(wanted)}")


def _shortage(short: ShortGroup, wanted: str) -> str:
    group = f"the group of row {short.row + 1:,}"
    if short.proved:
        return f"however its rows are paired with the original's, {group} has fewer than {wanted}"
    return (
        f"no pairing with the original's rows was found that gives every group {wanted}, though "
        f"one may exist (the last left {group} short)"
    )


def _check_deduction(pairs: RowPairs, release: Release, stated: Manifest) -> Check:
    deductions = deduce(release.blocks, stated.promises())
    names = [column.name for column in release.blocks.columns]
    rows, columns = np.nonzero(deductions.undenied)
    if stated.had_sets:  # a set of the original's own is no hidden cell
        wide = [pairs.original[name].wide for name in names]
        is_hidden = [
            not any(wide[column][run[0]] for run in pairs.within(int(row)))
            for row, column in zip(rows, columns, strict=True)
        ]
        rows, columns = rows[is_hidden], columns[is_hidden]
    if not len(rows):
        return Check(True, "no hidden value can be deduced from the public files")
    proved = deductions.proved[rows, columns]
    first = proved.argmax()
    example = f"such as {names[columns[first]]!r} in row {rows[first] + 1:,}"
    if proved.any():
        return Check(False, f"{proved.sum():,} of its hidden values can be deduced, {example}")
    return Check(False, f"{len(rows):,} of its hidden values may be deducible, {example}")
