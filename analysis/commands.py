"""What `analysis evaluate` and `analysis regime` do: from files and options to files and text."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd

from analysis import __version__
from analysis.diagnostics.regime import regime_of, regime_table
from analysis.diagnostics.settings import Settings
from analysis.errors import InputError
from analysis.evaluation import Evaluation
from analysis.io import outputs
from analysis.io.areas import read_area
from analysis.io.files import data_files, read_evaluation, read_observed
from analysis.io.options import Reading
from analysis.progress import tracked
from analysis.publish import terminal
from analysis.publish.findings import TABLES
from analysis.publish.verdict import regime_verdict, verdict
from analysis.records.cleaning import Cleaning
from analysis.records.pairing import Pairs
from analysis.records.units import Units

Options = Mapping[str, Any]
RUN_RECORD = "run.json"


def _number(text: str) -> float | None:
    try:
        return float(text.replace("−", "-").replace(",", "."))
    except ValueError:
        return None


def choices(options: Options) -> tuple[Reading, Cleaning, Settings]:
    """Sort the command line's options into those for reading, cleaning and scoring."""

    def of(kind: Any, **others: Any) -> Any:
        own = {field.name: options[field.name] for field in fields(kind) if field.name in options}
        return kind(**own | others)

    markers = {text: _number(text) for text in options["missing"] or ()}
    words = tuple(text for text, number in markers.items() if number is None)
    numbers = tuple(number for number in markers.values() if number is not None)
    models = tuple(options.get("simulated_column") or ())
    return (
        of(Reading, missing_words=words, simulated_columns=models),
        # A file may hold any marker, however small; in memory a gap is mostly NaN already.
        of(Cleaning, missing=numbers, smallest_marker=1e-6),
        of(Settings),
    )


def write_results(
    tables: Mapping[str, pd.DataFrame], pages: Mapping[str, str], options: Options
) -> None:
    """Write tables and pages, and a record of the run."""
    kind, folder = options["file_format"], options["out"]
    record = {"format": outputs.FORMAT_VERSION, "code_version": __version__, "options": options}
    pages = {**pages, RUN_RECORD: json.dumps(record, indent=2, default=str) + "\n"}
    files = {f"{name}.{kind}": outputs.encode(table, kind) for name, table in tables.items()}
    files |= {name: page.encode(errors="replace") for name, page in pages.items()}
    outputs.write_all(folder, files)


def evaluate_files(paths: Sequence[Path], options: Options) -> None:
    """Evaluate the models in some files, write the tables and the report, and print the verdict."""
    reading, cleaning, settings = choices(options)
    for path in paths:
        data_files(path)  # refuse a wrong name before the long work
    area = options["area"] and _number(options["area"])
    area_file = [Path(options["area"])] if options["area"] and area is None else []
    if area is not None and "," in options["area"]:
        raise InputError(f"--area {options['area']} is ambiguous: write it with no comma")
    names = [f"{table}.{options['file_format']}" for table in TABLES]
    outputs.check_destination(
        options["out"], [*names, "report.html", RUN_RECORD], [*paths, *area_file]
    )
    areas = read_area(area_file[0], reading) if area_file else area
    units = Units(options["observed_units"], options["simulated_units"], areas)

    pairs = Pairs(*read_evaluation(paths[0], paths[1:], reading, cleaning), units)
    result = Evaluation(pairs, settings, seed=options["seed"], by_model=True, progress=tracked)
    findings = result.findings
    write_results(findings.tables(), {"report.html": result.report()}, options)
    terminal.show(terminal.scores_table(findings.skill.scores), verdict(findings))
    page = options["out"] / "report.html"
    print(f"\nWrote {names[0]} and {len(names) - 1} more tables. Open {page}")


def regime_of_files(path: Path, options: Options) -> None:
    """Describe the regime of each gauge in a file, folder or data set."""
    reading, cleaning, settings = choices(options)
    name = f"regime.{options['file_format']}"
    outputs.check_destination(options["out"], [name, RUN_RECORD], [path])
    dataset = None
    if options["dataset"]:
        from analysis.io.datasets import Dataset

        if reading != Reading():
            raise InputError("--dataset knows its own layout: leave out the options that set one")
        dataset = Dataset(options["dataset"], path)
    gauges = dataset.flow(cleaning) if dataset else read_observed(path, reading, cleaning)
    rows = {
        gauge: regime_of(gauges[gauge], settings, options["method"])
        for gauge in tracked(list(gauges), "Decomposing")
    }
    table = regime_table(rows)
    if not table["days"].any():
        raise InputError(
            f"{path}: it has no flow" + " in the period: check --period" * bool(cleaning.period)
        )
    write_results({"regime": dataset.locate(table) if dataset else table}, {}, options)
    terminal.show(terminal.regime_summary(table), regime_verdict(table))
    print(f"\nWrote {options['out'] / name}")
