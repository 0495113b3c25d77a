"""What a release's manifest adds to the rules mined from it: estimates, or a caution."""

from dataclasses import replace

import numpy as np

from dilute.api.mine.subject import Subject
from dilute.options.mine import MineOptions
from dilute.releases.manifest import Manifest, same_rules, state_rules
from dilute.witnesses import Counts
from mining.rules import Rules
from mining.validity import z_score


def caution(rules: Rules, subject: Subject, manifest: Manifest, options: MineOptions) -> str | None:
    """Why these rules need not be the original's, if that is so."""
    if options.certain:  # what passes in every derived table passes in the original
        return None
    if not _asks_for_stated_rules(rules, subject, manifest, options):
        return (
            f"The release guarantees only its {len(manifest.rules):,} minimal rules for "
            f"{manifest.decision}, at {manifest.thresholds}. You asked for others: only those "
            "that are certain are sure to pass in the original."
        )
    longest, decisions = rules.thresholds.max_length, {rule.decision for rule in manifest.rules}
    if options.then is not None:
        decisions = {rule.decision for rule in rules}
    stated = [
        rule
        for rule in manifest.rules
        if rule.decision in decisions
        and rule.condition.keys() <= set(subject.table.names)
        and (longest is None or len(rule.condition) <= longest)
    ]
    if not same_rules(state_rules(rules.blocks, rules.implications), stated):
        return "These are not the rules that the manifest lists: the release has been changed."
    if manifest.budget:
        return f"The release has a budget: up to {manifest.budget:,} of its rules may be false."
    return None


def _asks_for_stated_rules(
    rules: Rules, subject: Subject, manifest: Manifest, options: MineOptions
) -> bool:
    """The guarantee also covers shorter rules, fewer columns and one decision value."""
    asked, stated = rules.thresholds, manifest.thresholds
    return (
        subject.decision == manifest.decision
        and replace(asked, max_length=stated.max_length) == stated
        and (asked.max_length or np.inf) <= (stated.max_length or np.inf)
        and not (options.all or options.by_validity or options.intervals)
        and all(column.domain == manifest.domains[column.name] for column in subject.table.columns)
    )


def with_estimates(rules: Rules, manifest: Manifest, counts: Counts) -> Rules:
    """The same rules with their published figures, kept within what the release allows."""
    all_pass = not (manifest.budget or manifest.had_sets) and all(
        column.known.all() for column in rules.blocks.columns
    )
    least = np.array([manifest.thresholds.support, manifest.thresholds.accuracy], float) * all_pass
    decision, rows = rules.blocks.columns[-1], rules.blocks.rows
    totals = [table.counts.sum(axis=0) for table in counts.tables if table.second == decision.name]
    # Unknown cells are left out of a table, so its totals give shares and not counts.
    total = np.sum(totals, axis=0).clip(min=1) if totals else np.ones(len(decision.domain))
    shares = dict(zip(decision.domain, total / total.sum(), strict=False))
    estimates = np.full((len(rules), 3), np.nan)
    for index, rule in enumerate(state_rules(rules.blocks, rules.implications)):
        if published := counts.figures(*rule):
            support, accuracy = np.maximum(published, least)
            support = np.clip(support, *rules.figures.support[index])
            accuracy = np.clip(accuracy, *rules.figures.accuracy[index])
            hits = round(support * rows)
            misses = round(hits / accuracy) - hits if accuracy else 0
            z = z_score(rows, hits, misses, round(shares[rule.decision] * rows))
            estimates[index] = support, accuracy, np.clip(z, *rules.figures.z[index])
    return rules if np.isnan(estimates).all() else replace(rules, estimates=estimates)
