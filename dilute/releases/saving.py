"""Putting a checked release on disk, with the files that belong to it."""

from collections.abc import Sequence
from pathlib import Path

from dilute.errors import InputError, named
from dilute.releases.checking import CheckedRelease
from dilute.tables.atomic import File, write_together
from dilute.tables.reading import Source
from dilute.tables.sidecars import manifest_path, readme_path
from dilute.tables.writing import check_csv_name, check_target


def check_release_target(
    out: Path, inputs: Sequence[Source], force: bool, report: Path | None = None
) -> None:
    """Refuse, before any search, a place where a run's files cannot or must not go."""
    public = (out, manifest_path(out), readme_path(out))
    for path in public:
        check_target(path, inputs=inputs, force=True)
    check_csv_name(out)
    if out.exists() and not force:
        raise InputError(
            f"{out} exists, and two different releases of one table can be intersected to reveal "
            f"hidden values; replace it with {named('force', True)} only if nobody has seen it"
        )
    if report:
        if report.resolve() in [path.resolve() for path in public]:
            raise InputError(
                f"the report is private and needs its own file; change {named('report')}"
            )
        check_target(report, inputs=inputs, force=force)


def save_release(
    release: CheckedRelease,
    out: Path,
    *,
    force: bool = False,
    report: tuple[Path, bytes] | None = None,
) -> tuple[Path, ...]:
    """Write the release, its manifest, its recipient's page and any report: all or none."""

    def check() -> None:  # another run may have written there since this one began
        check_release_target(out, [], force, report[0] if report else None)

    files = [
        File(out.parent / name, data, private=release.keeps_order)
        for name, data in release.public_files(out.name).items()
    ]
    if report:
        files.append(File(*report, private=True))
    write_together(files[0], files[1:], check=check)
    return tuple(file.path for file in files)
