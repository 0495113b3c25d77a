"""Generate models/clinic.csv, a synthetic table of patients. No row describes a real person."""

import argparse
import csv
import random
from pathlib import Path

ROWS = 400
SEED = 7

DIAGNOSES = {"flu": 30, "asthma": 22, "bronchitis": 20, "hay fever": 28}
JOBS = ("nurse", "carer", "teacher", "clerk", "builder", "farmer")
RARE_JOBS = {40: "lighthouse keeper", 170: "judge", 171: "beekeeper", 260: "pilot", 333: "diver"}

# For each column: its values, and their weights under each diagnosis, in the order above.
SIGNS = {
    "smoker": (("yes", "no"), [(20, 80), (12, 88), (85, 15), (15, 85)]),
    "season": (
        ("winter", "spring", "summer", "autumn"),
        [(55, 12, 5, 28), (25, 25, 22, 28), (38, 17, 12, 33), (3, 47, 44, 6)],
    ),
    "fever": (("none", "mild", "high"), [(6, 26, 68), (86, 12, 2), (32, 58, 10), (88, 11, 1)]),
    "cough": (("none", "dry", "wet"), [(25, 55, 20), (18, 72, 10), (3, 12, 85), (78, 18, 4)]),
    "wheezing": (("yes", "no"), [(6, 94), (88, 12), (35, 65), (7, 93)]),
}
MEAN_AGES = (45, 36, 60, 35)


def patient(number: int, rng: random.Random) -> dict[str, object]:
    (kind,) = rng.choices(range(len(DIAGNOSES)), list(DIAGNOSES.values()))
    age = 0
    while not 18 <= age <= 90:
        age = round(rng.gauss(MEAN_AGES[kind], 14))
    return {
        "patient_id": f"SYN-{number:04}",
        "age": age,
        "sex": rng.choice(("female", "male")),
        "job": RARE_JOBS.get(number, rng.choice(JOBS)),
        **{name: rng.choices(values, odds[kind])[0] for name, (values, odds) in SIGNS.items()},
        "diagnosis": list(DIAGNOSES)[kind],
    }


def write_example(path: Path) -> None:
    rng = random.Random(SEED)
    patients = [patient(number, rng) for number in range(1, ROWS + 1)]
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(patients[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(patients)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("out/clinic.csv"))
    write_example(parser.parse_args().out)
