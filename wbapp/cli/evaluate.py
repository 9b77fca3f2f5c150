"""`wbapp evaluate`"""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from wbapp.cli.common import (
    DeviceChoice,
    DeviceOption,
    Overwrite,
    WeightsOption,
    refuse_existing,
    tell,
)
from wbapp.cli.train import (
    Data,
    MappingsOption,
    Photos,
    RecipeName,
    Seed,
    Settings,
    Spectra,
    find_recipe,
    read_extras,
)
from wbapp.errors import UserError
from wbapp.system.process import prepare_decoding

if TYPE_CHECKING:
    from wbapp.lab.training.recipes import Recipe
    from wbapp.networks.catalogue import Weights

Validation = Annotated[
    bool, Option("--validation", help="Score ordinary photos' validation split, not the test.")
]
Table = Annotated[Path | None, Option("--csv", metavar="FILE", help="Write the table here too.")]
Plot = Annotated[
    Path | None, Option(metavar="FILE", help="Draw the figure here, as .png, .svg or .pdf.")
]
Runs = Annotated[
    Path, Option(metavar="DIR", help="A folder for the checkpoints and weights of its training.")
]


class Model(StrEnum):
    classifier = "classifier"
    rendered = "rendered"
    mixed = "mixed"
    segmenter = "segmenter"
    skin = "skin"
    natural = "natural"


def classifier_recipe(name: str, settings: list[str] | None) -> "Recipe":
    from wbapp.lab.training.recipes import Recipe

    recipe = find_recipe(name, settings)
    if not isinstance(recipe, Recipe):
        raise UserError(f"{name} is not a recipe for the RAW classifier")
    return recipe


def raw_classifier(weights: "Weights") -> Path:
    if set(weights.own) == {"rendered"}:
        raise UserError("these weights are for rendered photos; add --model rendered")
    return weights.path("classifier")


def check_outputs(table: Path | None, plot: Path | None, overwrite: bool) -> None:
    refuse_existing(overwrite, table, plot)
    if plot and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise UserError(f"{plot}: a plot is a .png, .svg or .pdf file")


def evaluate(
    data: Data,
    model: Annotated[Model, Option(help="Which kind of model to score.")] = Model.classifier,
    method: Annotated[
        list[str] | None, Option(metavar="NAME", help="May be given several times.")
    ] = None,
    weights: WeightsOption = None,
    folds: Annotated[
        bool, Option("--folds", help="Train without each fold, and score it.")
    ] = False,
    train_on: Annotated[
        list[Path] | None, Option(metavar="DIR", help="Train on this set, to score DATA.")
    ] = None,
    recipe: RecipeName = "any-camera",
    settings: Settings = None,
    photos: Photos = None,
    spectra: Spectra = None,
    mappings: MappingsOption = None,
    runs: Runs = Path("runs"),
    validation: Validation = False,
    whole: Annotated[
        bool, Option("--whole", help="Score all the photos of a set that no model trained on.")
    ] = False,
    table: Table = None,
    plot: Plot = None,
    seed: Seed = 0,
    device: DeviceOption = DeviceChoice.auto,
    overwrite: Overwrite = False,
) -> None:
    """Score a model or a method on images that it was not trained on."""
    from wbapp.estimators.methods import DEFAULT_METHOD, METHODS, Estimators, check_method
    from wbapp.lab.evaluation import lights
    from wbapp.lab.training.labelled import load_sets
    from wbapp.lab.training.loop import Run
    from wbapp.networks.catalogue import Weights
    from wbapp.networks.classifier import Classifier

    prepare_decoding()
    check_outputs(table, plot, overwrite)
    estimators = Estimators(device, Weights(weights or []), tell)
    methods = [check_method(name) for name in method or [DEFAULT_METHOD]]

    def score_classifier(kind: str) -> list[lights.Scored]:
        run = Run(kind, seed)
        if not (folds or train_on):
            path = raw_classifier(estimators.weights)
            return lights.score_model(Classifier.load(path), images, run.device)
        chosen = classifier_recipe(recipe, settings)
        extras = read_extras(chosen, photos, spectra)
        if not train_on:
            return list(lights.cross_validate(images, chosen, run, extras, runs))
        trained = lights.train_kept(load_sets(train_on), chosen, run, extras, runs / "held-out")
        return lights.score_model(trained, images, run.device)

    split: Literal["validation", "test"] = "validation" if validation else "test"
    if folds and train_on:
        raise UserError("choose --folds or --train-on, not both")
    if model == Model.rendered:
        from wbapp.lab.evaluation.casts import score_casts

        result = score_casts(data, estimators, methods, None if whole else split, mappings)
    elif model == Model.mixed:
        from wbapp.lab.evaluation.mixed import score_mixed

        result = score_mixed(data, estimators)
    elif model == Model.segmenter:
        from wbapp.lab.evaluation.masks import score_segmenter

        result = score_segmenter(data, estimators, split)
    elif model in (Model.skin, Model.natural):
        from wbapp.lab.evaluation.people import score_portraits, score_skin

        result = (score_skin if model == Model.skin else score_portraits)(data, estimators, split)
    else:
        images = load_sets(data)
        result = lights.report({
            name: estimators.device.attempt(score_classifier) if METHODS[name].has_clusters
            else lights.score(estimators.get(name), images)
            for name in methods
        })  # fmt: skip
    print(result.text())
    result.save(table, plot, replace=overwrite)
