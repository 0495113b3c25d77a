"""The plots and the page that sum a study up."""

from base64 import b64encode

from dilute.reports.templating import render
from dilute.studies import wording
from dilute.studies.folder import PAGE, PLOTS, PRIVATE, Folder
from dilute.studies.outcomes import RELEASE, REPORT
from dilute.studies.plots import draw
from dilute.studies.results import Study


def write_summary(study: Study, folder: Folder, table: str) -> None:
    """Objectives have different units, so each gets its own plot."""
    curves, plots = study.curves, {}
    for objective in dict.fromkeys(curve.objective for curve in curves):
        images = draw([curve for curve in curves if curve.objective == objective], table)
        stem = f"{PLOTS}-{objective}" if "objective" in study.options.sweep else PLOTS
        for kind, image in images.items():
            folder.write(f"{stem}.{kind}", image)
        plots[objective] = b64encode(images["svg"]).decode()
    page = render(
        "study.html",
        study=study,
        table=table,
        curves=curves,
        knees=study.knees,
        plots=plots,
        private=PRIVATE,
        wording=wording,
        files={"report": REPORT, "release": RELEASE},
    )
    folder.write(PAGE, page.encode())
