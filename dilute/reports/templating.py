"""Filling the package's HTML templates, with everything escaped unless it is marked as markup."""

from functools import cache
from typing import Any

import jinja2

from dilute.audits.wording import counted, percent


def render(name: str, **context: Any) -> str:
    """The page made from `templates/<name>`."""
    page = _environment().get_template(name).render(context)
    return page.encode(errors="backslashreplace").decode()  # A file's name may not be UTF-8.


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("dilute.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=percent, counted=counted, thousands="{:,.0f}".format)
    return environment
