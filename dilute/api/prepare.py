"""`dilute.prepare` and `dilute.init`."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from dilute.errors import InputError, named
from dilute.options.init import InitOptions
from dilute.options.keywords import InitKeywords, PrepareKeywords
from dilute.options.prepare import PrepareOptions
from dilute.options.signatures import with_keywords
from dilute.preparation.advice import check_thresholds
from dilute.preparation.modelfile import model_text
from dilute.preparation.prepared import Prepared, load
from dilute.preparation.protection import propose_quasi, propose_sensitive
from dilute.preparation.suggestions import Suggestion, suggest
from dilute.releases.opening import is_release
from dilute.tables.reading import Source
from dilute.tables.writing import check_csv_name, check_target, table_csv, write_atomically


@dataclass(frozen=True, eq=False)
class Proposal:
    """What `init` proposes, and the model file that it wrote, if any."""

    prepared: Prepared
    suggestion: Suggestion
    groups: dict[str, Any]  # `quasi`, `sensitive` and their limits, where there are any
    path: Path | None

    def __repr__(self) -> str:
        return f"<Proposal: {self.suggestion}>"

    @property
    def options(self) -> dict[str, Any]:
        """The decision, thresholds and groups, as `dilute.optimize` takes them."""
        return {"decision": self.prepared.decision, **self.suggestion.settings(), **self.groups}

    def to_json(self) -> dict[str, Any]:
        found = {"rules": self.suggestion.rules, "out": self.path and str(self.path)}
        return self.prepared.to_json() | self.options | found


@with_keywords(PrepareOptions)
def prepare(table: Source, **options: Unpack[PrepareKeywords]) -> Prepared:
    """Prepare a table as `optimize` would. `out` writes it as CSV, for the owner's eyes only.

    `table` is a DataFrame, or the path of a table or a model file.

    >>> prepared = dilute.prepare("models/clinic.csv", decision="diagnosis", bins=3)
    >>> prepared.steps[1]
    'binned age: under 40, 40 to 49, 50 or more'
    """
    source, chosen = PrepareOptions.load(table, options)
    # A model file's `out` names its release, where an unhidden table must never land.
    direct = PrepareOptions.parse(options)
    if direct.out is not None:
        check_csv_name(direct.out)
        check_target(direct.out, inputs=[table, source], force=direct.force)
        if is_release(direct.out):
            raise InputError(
                f"{direct.out} is a release, which is public; choose another {named('out')}"
            )
    prepared = load(source, chosen)
    if direct.out is not None:
        write_atomically(direct.out, table_csv(prepared.table), private=True)
    return prepared


@with_keywords(InitOptions)
def init(table: Source, **options: Unpack[InitKeywords]) -> Proposal:
    """Propose roles, thresholds and groups, keeping those given.

    For a file, write them as a private model file. For a DataFrame, nothing is written.

    >>> dilute.init(pd.read_csv("models/clinic.csv"), decision="diagnosis").options["quasi"]
    ['age', 'sex', 'job']
    """
    chosen = InitOptions.parse(options)
    out = _model_path(table, chosen)
    prepared = load(table, chosen)
    groups, suggestion = _groups(prepared, chosen), _suggest(prepared, chosen)
    if out is not None and isinstance(table, str | os.PathLike):
        text = model_text(Path(table), out.parent, prepared, suggestion, groups, chosen)
        try:
            write_atomically(out, text.encode(), private=True)
        except UnicodeEncodeError:
            raise InputError(
                f"a model file cannot name {table!r}, as it is not Unicode; rename it"
            ) from None
    return Proposal(prepared, suggestion, groups, out)


def _groups(prepared: Prepared, options: InitOptions) -> dict[str, Any]:
    quasi = [prepared.released_name(name, "quasi") for name in options.quasi]
    sensitive = [prepared.released_name(name, "sensitive") for name in options.sensitive]
    if "quasi" not in options.given:
        quasi = [n for n in propose_quasi(prepared, options.min_group) if n not in sensitive]
    if "sensitive" not in options.given:
        sensitive = propose_sensitive(prepared, quasi)
    groups = {
        "quasi": quasi,
        "min_group": quasi and options.min_group,
        "sensitive": sensitive,
        "min_diversity": "min_diversity" in options.given and options.min_diversity,
    }
    return {name: value for name, value in groups.items() if value}


def _model_path(table: Source, options: InitOptions) -> Path | None:
    if not isinstance(table, str | os.PathLike):
        if options.out is not None:
            raise InputError("a model file names its table's file; save the DataFrame first")
        return None
    if Path(table).suffix.lower() == ".toml":
        raise InputError(f"{table} is a model file already; give init the table itself")
    out = options.out or Path(Path(Path(table).name.removesuffix(".gz")).stem + ".toml")
    if out.suffix.lower() != ".toml":
        raise InputError(
            f"{named('out')} must end in .toml to be taken for a model file, unlike {out}"
        )
    check_target(out, inputs=[table], force=options.force)
    return out


def _suggest(prepared: Prepared, options: InitOptions) -> Suggestion:
    given = {"min_z" if name == "significance" else name for name in options.given}
    fixed = given & {"support", "accuracy", "min_z", "max_length"}
    thresholds = options.thresholds()
    if found := suggest(prepared.mined, prepared.decision, thresholds, fixed):
        return found
    if fixed:
        check_thresholds(prepared, options)
    raise InputError(
        f"no usual thresholds give a rule for {prepared.decision!r}; "
        f"check {named('decision')}, or give a lower {named('support')} and {named('accuracy')}"
    )
