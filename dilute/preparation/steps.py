"""The summary's lines on how a table was prepared."""

from collections.abc import Iterator, Sequence
from typing import Any

from dilute.preparation.recipe import Recipe
from dilute.preparation.recoding import OTHER
from dilute.preparation.roles import Role
from mining.table import Table


def list_steps(roles: Sequence[Role], recipe: Recipe) -> Iterator[str]:
    for kind in ("left out", "binned", "pooled", "passed through"):
        yield from (f"{kind} {role.name}: {role.detail}" for role in roles if role.kind == kind)
    for role in roles:
        yield from (f"{role.name}: {shape}" for shape in _shapes(role, recipe))


def describe_role(role: Role, recipe: Recipe, decision: str) -> dict[str, Any]:
    """One line of the table of roles."""
    domain = role.column.domain if role.column else ()
    details = [role.detail or f"{len(domain):,} values", *_shapes(role, recipe)]
    if role.name == decision:
        details.insert(0, "the decision")
    return {"name": role.name, "role": role.kind, "detail": "; ".join(details), "values": domain}


def _shapes(role: Role, recipe: Recipe) -> Iterator[str]:
    """What the user has said of the sets that this column may widen to."""
    if role.column is not None and role.name in recipe.ranked and not role.bins:
        order = role.column.domain[: recipe.ranked[role.name]]
        shown = order if len(order) <= 8 else (*order[:4], "...", *order[-2:])
        yield f"ordered as {', '.join(shown)}"
    if role.name in recipe.hierarchies:
        yield f"a hierarchy of {len(recipe.hierarchies[role.name])} groups"


def recall_roles(raw: Table, table: Table, recipe: Recipe) -> Iterator[Role]:
    """The roles as far as a recipe tells them: it gives no reasons."""
    released = {column.name: column for column in table.columns}
    yield from (
        Role(name, None, "not in the release") for name in raw.names if name not in released
    )
    for name, column in released.items():
        bins, constant = recipe.bins.get(name), name in recipe.passed_through
        pooled = name in recipe.pooled
        parts = [", ".join(bins.labels)] if bins else []
        parts += [f"rare values as {OTHER}"] * pooled
        yield Role(
            name, column, "constant" if constant else "; ".join(parts), bins, pooled, constant
        )
