"""`dilute.prepare` and `dilute.init`."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from dilute.errors import InputError
from dilute.options.init import InitOptions
from dilute.options.keywords import InitKeywords, PrepareKeywords
from dilute.options.prepare import PrepareOptions
from dilute.options.signatures import with_keywords
from dilute.preparation.advice import check_thresholds
from dilute.preparation.modelfile import model_text
from dilute.preparation.prepared import Prepared, load
from dilute.preparation.suggestions import Suggestion, suggest
from dilute.releases.opening import is_release
from dilute.tables.reading import Source
from dilute.tables.writing import check_csv_name, check_target, table_csv, write_atomically


@dataclass(frozen=True, eq=False)
class Proposal:
    """What `init` proposes, and the model file that it wrote, if any."""

    prepared: Prepared
    suggestion: Suggestion
    path: Path | None

    def __repr__(self) -> str:
        return f"<Proposal: {self.suggestion}>"

    @property
    def options(self) -> dict[str, Any]:
        """The decision and thresholds, as `dilute.optimize` takes them."""
        return {"decision": self.prepared.decision, **self.suggestion.settings()}

    def to_json(self) -> dict[str, Any]:
        found = {"rules": self.suggestion.rules, "out": self.path and str(self.path)}
        return self.prepared.to_json() | self.options | found


@with_keywords(PrepareOptions)
def prepare(table: Source, **options: Unpack[PrepareKeywords]) -> Prepared:
    """Prepare a table as `optimize` would. `out` writes it as CSV, for the owner's eyes only."""
    source, chosen = PrepareOptions.load(table, options)
    # A model file's `out` names its release, where an unhidden table must never land.
    direct = PrepareOptions.parse(options)
    if direct.out is not None:
        check_csv_name(direct.out)
        check_target(direct.out, inputs=[table, source], force=direct.force)
        if is_release(direct.out):
            raise InputError(f"{direct.out} is a release, which is public; choose another --out")
    prepared = load(source, chosen)
    if direct.out is not None:
        write_atomically(direct.out, table_csv(prepared.table), private=True)
    return prepared


@with_keywords(InitOptions)
def init(table: Source, **options: Unpack[InitKeywords]) -> Proposal:
    """Propose roles and thresholds, keeping those given. For a file, write them as a model file."""
    chosen = InitOptions.parse(options)
    out = _model_path(table, chosen)
    prepared = load(table, chosen)
    proposal = Proposal(prepared, _suggest(prepared, chosen), out)
    if out is not None and isinstance(table, str | os.PathLike):
        text = model_text(Path(table), out.parent, prepared, proposal.suggestion, chosen)
        write_atomically(out, text.encode())
    return proposal


def _model_path(table: Source, options: InitOptions) -> Path | None:
    if not isinstance(table, str | os.PathLike):
        if options.out is not None:
            raise InputError("a model file names its table's file; save the DataFrame first")
        return None
    if Path(table).suffix.lower() == ".toml":
        raise InputError(f"{table} is a model file already; give init the table itself")
    out = options.out or Path(Path(Path(table).name.removesuffix(".gz")).stem + ".toml")
    if out.suffix.lower() != ".toml":
        raise InputError(f"--out must end in .toml to be taken for a model file, unlike {out}")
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
        "check --decision, or give a lower --support and --accuracy"
    )
