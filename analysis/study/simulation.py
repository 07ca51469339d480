"""Runs of the six fitted models."""

from collections.abc import Iterator

from analysis.compiled import Floats
from analysis.io.catchments import Catchment
from analysis.models.lstm import require_pytorch
from analysis.models.registry import CONCEPTUAL, LSTMS
from analysis.study.experiment import Experiment
from analysis.study.stage import Run


def simulations(
    run: Run, experiment: Experiment, catchments: list[Catchment]
) -> Iterator[tuple[str, Catchment, Floats]]:
    """Yield each model's flow at each catchment that it covers, under the weather given."""
    require_pytorch()
    from analysis.models.lstm import inputs, weights

    for name, model in CONCEPTUAL.items():
        table = run.results[name]["parameters"]
        for c in catchments:
            yield name, c, model.simulate(table.loc[c.gauge], c.forcing, c.latitude)
    for name, gauges in zip(LSTMS, (experiment.targets, experiment.gauges), strict=True):
        covered = [c for c in catchments if c.gauge in gauges]
        descriptors = experiment.source.descriptors.loc[[c.gauge for c in covered]]
        network = weights.load(run.results[name]["weights"])
        flows = inputs.simulate(network, [c.forcing for c in covered], descriptors)
        yield from ((name, c, flow) for c, flow in zip(covered, flows, strict=True))
