"""Deciding every column's role, and writing down the recipe."""

from dataclasses import replace

import numpy as np

from dilute.errors import InputError
from dilute.options.preparing import TableOptions
from dilute.preparation.choices import Choice, gather_choices
from dilute.preparation.copies import copies, rescales, sample_rows
from dilute.preparation.hierarchies import read_groups
from dilute.preparation.limits import check_width
from dilute.preparation.orders import put_in_order
from dilute.preparation.profile import Profile
from dilute.preparation.recipe import Recipe
from dilute.preparation.recoding import OTHER, count_values
from dilute.preparation.roles import Policy, Role, assign_role
from dilute.tables.cells import BLANK
from mining.table import Column, Table


def plan(
    raw: Table, decision: str, options: TableOptions, *, to_publish: bool
) -> tuple[tuple[Role, ...], Recipe]:
    choices = gather_choices(raw.names, options)
    check_width(sum(not choice.drop for choice in choices.values()))
    policy = Policy.of(len(raw), decision, options)
    roles = {c.name: assign_role(c, choices[c.name], policy) for c in raw.columns}
    _check_usable(roles, decision, choices[decision])
    if to_publish and not options.as_is:
        _refuse_copies(raw, roles, decision, choices)
    ranked, hierarchies = {}, {}
    for name, role in roles.items():
        choice = choices[name]
        if role.column is None or role.constant:
            continue
        if choice.hierarchy:
            hierarchies[name] = read_groups(choice.hierarchy, role.column)
        elif role.bins:
            ranked[name] = len(role.bins.labels)
        elif choice.ordered is not None:
            column, ranked[name] = put_in_order(role.column, choice.ordered, choice.notation)
            roles[name] = replace(role, column=column)
    unreleased = [name for name, role in roles.items() if role.column is None]
    recipe = Recipe(
        bins={name: role.bins for name, role in roles.items() if role.bins},
        pooled=tuple(name for name, role in roles.items() if role.pooled),
        passed_through=tuple(name for name, role in roles.items() if role.constant),
        ranked=ranked,
        hierarchies=hierarchies,
        min_counts={
            name: least
            for name, role in roles.items()
            if role.column is not None
            and (least := _least(role.column, choices[name], policy)) != 1
        },
        person=next((i for i, name in enumerate(unreleased) if choices[name].person), None),
    )
    return tuple(roles.values()), recipe


def _least(column: Column, choice: Choice, policy: Policy) -> int:
    """The rows that every named value is known to have."""
    named = np.array([value not in (BLANK, OTHER) for value in column.domain], np.bool_)
    if not count_values(column)[named].all():
        return 0
    plain = np.bincount(column.codes[column.single], minlength=len(named))[named]
    is_ensured = policy.applies(choice) and (plain >= policy.min_count).all()
    return policy.min_count if is_ensured else 1


def _check_usable(roles: dict[str, Role], decision: str, choice: Choice) -> None:
    role = roles[decision]
    if choice.drop:
        raise InputError(f"--drop names the decision {decision!r}; choose another of the two")
    if role.column is None:
        raise InputError(
            f"the decision {decision!r} would be left out ({role.detail}); "
            "choose another --decision, or name it with --category"
        )
    if role.constant:
        fix = " or lower --min-count" if role.bins or role.pooled else ""
        raise InputError(f"the decision {decision!r} is {role.detail}; choose another{fix}")
    if sum(r.column is not None and not r.constant for r in roles.values()) < 2:
        raise InputError(
            f"no column is left to predict {decision!r} from, once identifiers and constants are "
            "set aside; name one with --category COL, or use --as-is"
        )


def _refuse_copies(
    raw: Table, roles: dict[str, Role], decision: str, choices: dict[str, Choice]
) -> None:
    prepared = Table(tuple(role.column for role in roles.values() if role.column is not None))
    rows = sample_rows(prepared[decision])
    prepared, raw = prepared.take(rows), raw.take(rows)
    decided, profile, rivals = prepared[decision], Profile(raw[decision]), len(prepared.columns)
    found = [
        column.name
        for column in prepared.columns
        if column.name != decision and not choices[column.name].allow_copy
        if copies(column, decided, rivals)
        or (roles[column.name].bins and rescales(raw[column.name], profile))
    ]
    if found:
        raise InputError(
            f"{' and '.join(map(repr, found))} {'copies' if len(found) == 1 else 'copy'} the "
            f"decision {decision!r} and would give it away; "
            "use --drop COL to leave a copy out, or --allow-copy COL to keep it"
        )
