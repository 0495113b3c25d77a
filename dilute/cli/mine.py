"""`dilute mine`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from dilute.cli.parameters import json_flag, with_options
from dilute.cli.terminal import say, show_json
from dilute.options.mine import MineOptions

if TYPE_CHECKING:
    from mining.rule import Rule
    from mining.rules import Rules

_Figure = Callable[["Rule"], str]


@click.command()
@click.argument("table", metavar="TABLE|RELEASE|MODEL.toml")
@with_options(MineOptions)
@json_flag
def mine(table: str, as_json: bool, **options: Any) -> None:
    """List the rules of a table or a release, the most valid first.

    With a manifest beside a release, no options are needed.
    """
    from dilute.api.mine.api import mine_with_caution

    rules, caution = mine_with_caution(table, options)
    if as_json:
        show_json(rules.to_json())
    else:
        if options["out"]:
            say(f"Wrote {options['out']}{', which is private' * rules.lists_rows}.")
        elif rules:
            _show_rules(rules)
        say(*(note for note in rules.notes if note != caution), *_summary(rules))
    if caution:
        say(f"Warning: {caution}", stderr=True)


def _span(ends: tuple[float, float], style: str) -> str:
    return "..".join(dict.fromkeys(format(end, style) for end in ends))


def _figures(rules: Rules) -> dict[str, _Figure]:
    figures: dict[str, _Figure] = {
        "z": lambda rule: _span(rule.z, ".2f"),
        "p": lambda rule: _span(rule.p_value, ".1g"),
        "corrected": lambda rule: _span(rule.corrected_p_value, ".1g"),
        "hits": lambda rule: _span(rule.hits, ","),
        "support": lambda rule: _span(rule.support, ".3f"),
        "coverage": lambda rule: _span(rule.coverage, ".3f"),
        "accuracy": lambda rule: _span(rule.accuracy, ".3f"),
        "lift": lambda rule: _span(rule.lift, ".2f"),
    }
    if rules.estimates is not None:
        figures = {
            "~z": lambda rule: f"{rule.estimate.z:.1f}" if rule.estimate else "-",
            "~support": lambda rule: f"{rule.estimate.support:.3f}" if rule.estimate else "-",
            "~accuracy": lambda rule: f"{rule.estimate.accuracy:.3f}" if rule.estimate else "-",
            **{name: figures[name] for name in ("support", "accuracy")},
        } | ({"z": figures["z"]} if not all(rule.estimate for rule in rules) else {})
    if not rules.blocks.is_ordinary():
        figures["certain"] = lambda rule: "yes" if rule.certain else "no"
    if rules.held_out is not None:
        figures["test z"] = lambda rule: _span((rule.held_out or rule).z, ".2f")
        figures["test accuracy"] = lambda rule: _span((rule.held_out or rule).accuracy, ".3f")
        figures["confirmed"] = lambda rule: "yes" if rule.confirmed else "no"
    return figures


def _show_rules(rules: Rules) -> None:
    """One line per rule, with the rule last, so that none is wrapped or cut short."""
    figures = _figures(rules)
    lines = [[*figures, "rule"]]
    lines += [[*(figure(rule) for figure in figures.values()), _text(rule)] for rule in rules]
    widths = [max(len(line[index]) for line in lines) for index in range(len(figures))]
    say(*("  ".join([*map(str.rjust, line, widths), line[-1]]) for line in lines), "")


def _text(rule: Rule) -> str:
    if rule.rows is None:
        return str(rule)
    sure = set(rule.sure_rows or ())
    return f"{rule}  [rows {' '.join(str(row) + '?' * (row not in sure) for row in rule.rows)}]"


def _summary(rules: Rules) -> list[str]:
    decision, rows = rules.blocks.columns[-1].name, rules.blocks.rows
    found = f"{len(rules):,} rule{'s' * (len(rules) != 1)} for {decision} in {rows:,} rows"
    lines = [f"{found}, at {rules.thresholds}."]
    if not rules:
        can_lower = rules.thresholds.support or rules.thresholds.accuracy or rules.thresholds.min_z
        return lines + ["Lower the thresholds, or try --top 10, which needs none."] * bool(
            can_lower
        )
    if not rules.blocks.is_ordinary():
        certain = rules.figures.certain.sum()
        lines.append(f"Certain: {certain:,}. A figure a..b depends on the values behind the sets.")
    if rules.held_out is not None:
        lines.append(
            f"Confirmed on {rules.held_out.blocks.rows:,} held-out rows: {rules.confirmed.sum():,}."
        )
    if rules.estimates is not None:
        return [*lines, "~ marks an estimate, from the noisy counts in the manifest."]
    return [*lines, f"Corrected p-values allow for {rules.tested:,} implications."]
