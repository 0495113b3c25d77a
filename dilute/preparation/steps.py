"""The summary's lines on how a table was prepared."""

from collections.abc import Iterator, Sequence

from dilute.preparation.recipe import Recipe
from dilute.preparation.recoding import OTHER
from dilute.preparation.roles import Role
from mining.table import Table


def list_steps(roles: Sequence[Role], recipe: Recipe) -> Iterator[str]:
    for kind in ("left out", "binned", "pooled", "passed through"):
        yield from (f"{kind} {role.name}: {role.detail}" for role in roles if role.kind == kind)
    for role in roles:
        if role.column is not None and role.name in recipe.ranked and not role.bins:
            order = role.column.domain[: recipe.ranked[role.name]]
            shown = order if len(order) <= 8 else (*order[:4], "...", *order[-2:])
            yield f"ordered {role.name}: {', '.join(shown)}"
    for name, groups in recipe.hierarchies.items():
        yield f"grouped {name}: {len(groups)} groups from its hierarchy"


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
