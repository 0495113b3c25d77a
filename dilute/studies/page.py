"""The plot and the page that sum a study up."""

from base64 import b64encode

from dilute.reports.templating import render
from dilute.studies import wording
from dilute.studies.folder import PAGE, PLOT, PRIVATE, Folder
from dilute.studies.plots import draw
from dilute.studies.points import RELEASE, REPORT
from dilute.studies.results import Study


def write_summary(study: Study, folder: Folder, table: str) -> None:
    curves = study.curves
    images = draw(curves, table) if curves else {}
    for kind, image in images.items():
        folder.write(f"{PLOT}.{kind}", image)
    page = render(
        "study.html",
        study=study,
        table=table,
        curves=curves,
        knees=study.knees,
        plot=b64encode(images.get("svg", b"")).decode(),
        private=PRIVATE,
        columns=wording.columns(study.finished),
        files={"report": REPORT, "release": RELEASE},
    )
    folder.write(PAGE, page.encode(errors="backslashreplace"))  # the name need not be Unicode
