"""The stages that calibrate the conceptual models and train the LSTMs."""

import sys
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from analysis.errors import InputError
from analysis.models.lstm import require_pytorch
from analysis.models.lstm.settings import LstmSettings
from analysis.progress import tracked
from analysis.study.experiment import Experiment, data_of, design
from analysis.study.file import StudyFile
from analysis.study.stage import Result, Run, Stage

_SAVED_TOGETHER = 10  # catchments


def _calibrate(
    name: str, run: Run, design: dict[str, Any], warm_up_years: int, **search: Any
) -> Result:
    from analysis.models.calibration import calibrate
    from analysis.models.registry import CONCEPTUAL

    experiment = Experiment(run, design)
    days = experiment.calibration_days(warm_up_years)
    catchments = list(experiment.for_fitting(experiment.gauges))  # all checked before the long work

    def some(first: int) -> pd.DataFrame:
        rows = {}
        for catchment in catchments[first : first + _SAVED_TOGETHER]:
            observed = np.where(days, catchment.flow, np.nan)
            try:
                best = calibrate(
                    CONCEPTUAL[name], catchment.forcing, observed, catchment.latitude, **search
                )
            except InputError as error:
                raise InputError(f"catchment {catchment.gauge}: {error}") from None
            rows[catchment.gauge] = best.parameters | {"score": best.score}
        return pd.DataFrame(rows).T.rename_axis("gauge")

    firsts = tracked(range(0, len(catchments), _SAVED_TOGETHER), f"Calibrating {name}")
    table = pd.concat(run.part(str(first), partial(some, first)) for first in firsts)
    return {"parameters": table.drop(columns="score"), "scores": table[["score"]]}


def _train(
    regional: bool, run: Run, design: dict[str, Any], lstm: dict[str, Any], seed: int
) -> Result:
    require_pytorch()
    import torch

    from analysis.models.lstm import weights
    from analysis.models.lstm.training import Lessons, Trainer

    experiment = Experiment(run, design)
    gauges = experiment.targets if regional else experiment.gauges
    catchments = list(experiment.for_fitting(gauges))
    flow, stopping = np.array([c.flow for c in catchments]), experiment.days("stopping")
    lessons = Lessons(
        [catchment.forcing for catchment in catchments],
        experiment.source.descriptors.loc[gauges],
        training=np.where(experiment.days("fitting") & ~stopping, flow, np.nan),
        stopping=np.where(stopping, flow, np.nan),
    )
    trainer, checkpoint = Trainer(lessons, LstmSettings(**lstm), seed), run.checkpoints / "epoch.pt"
    if checkpoint.exists():
        trainer.resume(torch.load(checkpoint, map_location="cpu", weights_only=True))

    def save(trainer: Trainer) -> None:
        run.save(checkpoint.name, partial(torch.save, trainer.state()))
        loss = trainer.history[-1]["stopping_loss"]
        print(f"Epoch {len(trainer.history)}: stopping loss {loss:.4f}", file=sys.stderr)

    network = trainer.train(save)
    history = pd.DataFrame(
        trainer.history, pd.RangeIndex(1, len(trainer.history) + 1, name="epoch")
    )
    return {"weights": weights.encode(network), "history": history}


def _calibration_settings(study: StudyFile) -> dict[str, Any]:
    return {"design": design(study), "seed": study.seed, **study.calibration.model_dump()}


def _training_settings(study: StudyFile) -> dict[str, Any]:
    return {"design": design(study), "seed": study.seed, "lstm": study.lstm.model_dump()}


CALIBRATIONS = tuple(
    Stage(
        name,
        f"{name.upper()} calibrated on each catchment",
        partial(_calibrate, name),
        _calibration_settings,
        data_of,
        minutes,
    )
    for name, minutes in {"gr4j": 10, "hmets": 15, "hsami": 15, "mohyse": 10}.items()
)
TRAININGS = tuple(
    Stage(
        name,
        f"an LSTM trained on {whom}",
        partial(_train, name == "lstm-r"),
        _training_settings,
        data_of,
        minutes,
    )
    for name, whom, minutes in (("lstm-r", "the targets", 5), ("lstm-c", "all catchments", 25))
)
