"""How an option is declared, and how given values become a checked set of options."""

from __future__ import annotations

import difflib
import os
import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from fractions import Fraction
from importlib import import_module
from pathlib import Path
from typing import Any, Self, get_args

from dilute.errors import InputError, named
from dilute.options import values

# A model file may hold the options of any of these commands; each takes the ones it has.
_MODEL_COMMANDS = {"optimize": "OptimizeOptions", "mine": "MineOptions", "study": "StudyOptions"}


@dataclass(frozen=True)
class Definition:
    """`parse` turns text, or a TOML or Python value, into the option's value.

    It raises ValueError with the rest of a sentence that starts with the option's name, and takes
    its own results unchanged. An option with `many` may be repeated, and is parsed as a list.
    `accepts` is the keyword's type in Python, in which `{}` stands for what follows from the
    field's own type: see `signatures`.
    """

    parse: Callable[[Any], Any]
    help: str
    metavar: str | None
    many: bool
    accepts: str


def option(
    default: Any,
    parse: Callable[[Any], Any],
    help: str,
    metavar: str | None = None,
    *,
    many: bool = False,
    accepts: str = "{}",
) -> Any:
    """Declare an option as a field of an `Options` dataclass."""
    definition = Definition(parse, help, metavar, many, accepts)
    return field(default=default, metadata={"definition": definition})


def choice(default: str, literal: Any, help: str) -> Any:
    """Declare an option that is one of the words of a `Literal` type."""
    words = get_args(literal)
    return option(default, values.one_of(*words), help, "|".join(words))


def flag(help: str) -> Any:
    """Declare an option that is off unless given."""
    return option(False, values.boolean, help)


def nearest(word: str, known: Iterable[str]) -> str:
    """A hint that names the closest known word, or nothing."""
    close = difflib.get_close_matches(word, list(known), n=1)
    return f"; did you mean {close[0]!r}?" if close else ""


@dataclass(frozen=True, kw_only=True)
class Options:
    """A set of options. `given` names those that the user set."""

    given: frozenset[str] = frozenset()

    def __init_subclass__(cls) -> None:
        # Before `dataclass` can add its own, which would show the seed and chosen people.
        cls.__repr__ = Options.__repr__  # type: ignore[method-assign]

    def __repr__(self) -> str:
        return f"<{type(self).__name__}, given: {', '.join(sorted(self.given))}>"

    @classmethod
    def definitions(cls) -> dict[str, Definition]:
        return {f.name: f.metadata["definition"] for f in fields(cls) if f.metadata}

    @classmethod
    def default(cls, name: str) -> Any:
        """An option's default as a user would write it, or None if it has none."""
        default = getattr(cls, name)
        if isinstance(default, Fraction):
            return float(default)
        return None if default == () else default

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """Check the given values. None stands for an option that was not given."""
        definitions = cls.definitions()
        parsed = {}
        for name, value in given.items():
            if name not in definitions:
                raise InputError(f"there is no option {name!r}{nearest(name, definitions)}")
            if value is not None:
                parsed[name] = _parse(name, definitions[name], value)
        return cls(given=frozenset(parsed), **parsed)

    @classmethod
    def load(cls, source: Any, given: Mapping[str, Any]) -> tuple[Any, Self]:
        """The table to read and its options. A `.toml` source is a model file; `given` wins."""
        if not (isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ".toml"):
            return source, cls.parse(given)
        table, stored = _read_model(Path(source), cls.definitions())
        return table, cls.parse(stored | {k: v for k, v in given.items() if v is not None})


def _parse(name: str, definition: Definition, value: Any) -> Any:
    if definition.many:
        value = values.items(value)
    try:
        return definition.parse(value)
    except ValueError as error:
        raise InputError(f"{named(name)} {error}") from None


def _read_model(path: Path, definitions: dict[str, Definition]) -> tuple[Path, dict[str, Any]]:
    try:
        stored = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid UTF-8 TOML: {error}") from None
    table = stored.pop("table", None)
    if not isinstance(table, str):
        raise InputError(f'{path} names no table; add a line such as table = "people.csv"')
    for name in stored.keys() - definitions.keys():
        known = _model_keys()
        if name not in known:
            raise InputError(f"{path} has no such option as {name!r}{nearest(name, known)}")
    return path.parent / table, {
        name: _beside(path.parent, _parse(name, definitions[name], value))
        for name, value in stored.items()
        if name in definitions
    }


def _model_keys() -> set[str]:
    return {
        name
        for module, group in _MODEL_COMMANDS.items()
        for name in getattr(import_module(f"dilute.options.{module}"), group).definitions()
    }


def _beside(folder: Path, value: Any) -> Any:
    """A parsed value whose paths start from the model file's folder."""
    if isinstance(value, tuple):
        return tuple(_beside(folder, item) for item in value)
    return folder / value if isinstance(value, Path) else value
