"""`wbapp study`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from wbapp.cli.common import DeviceChoice, DeviceOption, Overwrite, WeightsOption, tell
from wbapp.cli.evaluate import (
    Plot,
    Runs,
    Table,
    Validation,
    check_outputs,
    classifier_recipe,
    raw_classifier,
)
from wbapp.cli.train import Data, MappingsOption, Seed, Settings, Spectra, StartFrom, find_recipe
from wbapp.errors import UserError
from wbapp.system.process import prepare_decoding


class Study(StrEnum):
    k = "k"
    averaging = "averaging"
    relighting = "relighting"
    filters = "filters"
    patches = "patches"
    tsne = "tsne"
    failures = "failures"
    series = "series"
    shoots = "shoots"
    robustness = "robustness"
    lamps = "lamps"
    masks = "masks"
    underwater = "underwater"


_WITHOUT_A_FIGURE = {
    *(Study.series, Study.shoots),
    *(Study.robustness, Study.lamps, Study.underwater),
}


def study(
    name: Annotated[Study, Argument(help="docs/accuracy.md describes each.")],
    data: Data,
    recipe: Annotated[
        str | None,
        Option(metavar="NAME", help="For studies that train: paper-small, or semantic for masks."),
    ] = None,
    settings: Settings = None,
    weights: WeightsOption = None,
    spectra: Spectra = None,
    mappings: MappingsOption = None,
    start_from: StartFrom = None,
    runs: Runs = Path("runs"),
    table: Table = None,
    plot: Plot = None,
    seed: Seed = 0,
    validation: Validation = False,
    device: DeviceOption = DeviceChoice.auto,
    overwrite: Overwrite = False,
) -> None:
    """Run one of the papers' experiments, or one of ours, and draw its figure."""
    from wbapp.estimators.methods import DEFAULT_METHOD, Estimators
    from wbapp.lab.evaluation import ablations, insight, lamps, real_use, series, shoots
    from wbapp.lab.evaluation.lights import unseen_by
    from wbapp.lab.evaluation.report import Report
    from wbapp.lab.evaluation.underwater import under_water
    from wbapp.lab.training.labelled import load_sets
    from wbapp.lab.training.loop import Run
    from wbapp.lab.training.scenes import Split
    from wbapp.lab.training.spectra import simulate
    from wbapp.networks.catalogue import Weights
    from wbapp.networks.classifier import Classifier

    trained = {
        Study.k: ablations.choice_of_k,
        Study.averaging: ablations.averaging,
        Study.relighting: ablations.relighting,
    }
    inspected = {
        Study.filters: insight.filters,
        Study.patches: insight.patches,
        Study.tsne: insight.tsne,
        Study.failures: insight.failures,
        Study.series: series.series,
    }
    if name not in _WITHOUT_A_FIGURE:
        plot = plot or runs / f"{name}.png"
    prepare_decoding()
    check_outputs(table, plot, overwrite)
    estimators = Estimators(device, Weights(weights or []), tell)

    def work(kind: str) -> Report:
        run = Run(kind, seed, start_from=start_from)
        if name in trained:
            chosen = classifier_recipe(recipe or "paper-small", settings)
            result = trained[name](ablations.Trial(load_sets(data), run, runs), chosen)
        elif name in inspected:
            path = raw_classifier(estimators.weights)
            result = inspected[name](Classifier.load(path), load_sets(data))
        elif name == Study.lamps:
            if not spectra:
                raise UserError("this study needs --spectra")
            model = Classifier.load(raw_classifier(estimators.weights))
            result = lamps.by_lamp(model, load_sets(data), simulate(spectra, "test"), kind)
        elif name == Study.underwater:
            images = unseen_by(Classifier.load(raw_classifier(estimators.weights)), load_sets(data))
            result = under_water(estimators.get(DEFAULT_METHOD), images)
        elif name == Study.shoots:
            sets = [folder for folder in data if (folder / "labels.csv").exists()]
            model = Classifier.load(raw_classifier(estimators.weights))
            images = unseen_by(model, load_sets(sets)) if sets else []
            photos = [folder for folder in data if folder not in sets]
            split: Split = "validation" if validation else "test"
            result = shoots.score_shoots(photos, images, split, kind, weights or [])
        elif name == Study.robustness:
            result = real_use.robustness(data, estimators)
        else:
            from wbapp.lab.evaluation.masks import study_masks
            from wbapp.lab.training.semantic import SemanticRecipe

            usual = "semantic" if mappings else "semantic-paper-small"
            if not isinstance(semantic := find_recipe(recipe or usual, settings), SemanticRecipe):
                raise UserError(f"{recipe} is not a recipe for the semantic model")
            result = study_masks(data, semantic, run, runs, mappings)
        return result

    result = estimators.device.attempt(work)
    print(result.text())
    result.save(table, plot, replace=overwrite)
    if plot and result.figure:
        tell(f"Wrote {plot}")
