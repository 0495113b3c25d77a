"""The options as Python keywords: for `help()` at run time, and for editors and type checkers.

Those read source code only, so `python -m dilute.options.signatures` writes each group of options
into `keywords.py` as a TypedDict. Run it after changing an option; a test fails until you do.
"""

import inspect
import pkgutil
import textwrap
from collections.abc import Callable, Iterator
from fractions import Fraction
from importlib import import_module
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from dilute.options.definition import Options

KEYWORDS_FILE = Path(__file__).with_name("keywords.py")

_Function = TypeVar("_Function", bound=Callable[..., Any])

# What a caller may pass for a parsed value of each type. The names are from `values`.
_ACCEPTED = {Fraction: "Number", Path: "FilePath", NoneType: "None"}

_HEADER = '''\
"""Written by `python -m dilute.options.signatures` from the options' definitions. Do not edit."""

from typing import Any, Literal, TypedDict

from dilute.options.values import ByColumn, FilePath, Many, Number
'''


def with_keywords(group: type[Options]) -> Callable[[_Function], _Function]:
    """Spell out a function's `**options` in its signature, and explain each in its docstring."""

    def decorate(function: _Function) -> _Function:
        signature = inspect.signature(function)
        *parameters, _ = signature.parameters.values()
        lines = [inspect.getdoc(function) or "", "", "Options:"]
        for name, (accepted, help) in _keywords(group).items():
            default = group.default(name)
            parameters.append(
                inspect.Parameter(
                    name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=accepted
                )
            )
            note = "" if default is None or default is False else f" Default: {default!r}."
            lines.append(f"    {name}: {help}{note}")
        function.__doc__ = "\n".join(lines)
        function.__dict__["__signature__"] = signature.replace(parameters=parameters)
        return function

    return decorate


def keywords_source() -> str:
    """What `keywords.py` should hold."""
    for module in pkgutil.iter_modules([str(KEYWORDS_FILE.parent)]):
        if module.name != KEYWORDS_FILE.stem:
            import_module(f"dilute.options.{module.name}")
    groups = sorted(set(_descendants(Options)), key=lambda g: (len(g.__mro__), g.__name__))
    return "\n\n".join([_HEADER, *map(_typed_dict, groups)])


def _descendants(group: type[Options]) -> Iterator[type[Options]]:
    for child in group.__subclasses__():
        yield child
        yield from _descendants(child)


def _typed_dict(group: type[Options]) -> str:
    # A TypedDict cannot override a key, so it inherits only the groups that it has unchanged.
    keywords, bases, inherited = _keywords(group), [], set[str]()
    for base in group.__mro__[1:]:
        shared = _keywords(base) if issubclass(base, Options) else {}
        if shared.keys() - inherited and shared.items() <= keywords.items():
            bases.append(_name(base))
            inherited |= shared.keys()
    own = [
        f'{name}: {accepted}\n"""{help}"""'
        for name, (accepted, help) in keywords.items()
        if name not in inherited
    ]
    body = textwrap.indent("\n".join(own) or "pass", "    ")
    return f"class {_name(group)}({', '.join(bases) or 'TypedDict'}, total=False):\n{body}\n"


def _name(group: type[Options]) -> str:
    return group.__name__.removesuffix("Options") + "Keywords"


def _keywords(group: type[Options]) -> dict[str, tuple[str, str]]:
    """Each option's accepted type, as source code, and its help."""
    parsed = get_type_hints(group)
    return {
        name: (definition.accepts.format(_accepted(parsed[name])), definition.help)
        for name, definition in group.definitions().items()
    }


def _accepted(parsed: Any) -> str:
    origin, parts = get_origin(parsed), get_args(parsed)
    if origin in (Union, UnionType):
        return " | ".join(map(_accepted, parts))
    if origin is Literal:
        return "Literal[" + ", ".join(f'"{word}"' for word in parts) + "]"
    if origin is tuple:
        match get_args(parts[0]):
            case (_, value) if get_origin(parts[0]) is tuple and value is not ...:
                return f"ByColumn[{_accepted(value)}]"
        return f"Many[{_accepted(parts[0])}]"
    return _ACCEPTED.get(parsed) or str(parsed.__name__)


if __name__ == "__main__":
    KEYWORDS_FILE.write_text(keywords_source(), encoding="utf-8")
