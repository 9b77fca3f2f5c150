"""`wbapp train`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from wbapp.cli.common import DeviceChoice, DeviceOption, Overwrite, refuse_existing, tell
from wbapp.errors import UserError
from wbapp.system.process import prepare_decoding

if TYPE_CHECKING:
    from wbapp.lab.training.batches import Extras
    from wbapp.lab.training.recipes import Recipe

Data = Annotated[list[Path], Argument(help="Folders laid out as docs/training.md says.")]
RecipeName = Annotated[
    str,
    Option(
        metavar="NAME",
        help="any-camera, any-camera-small, same-camera, paper, paper-small, rendered, mixed, "
        "skin, faces, segmenter, semantic, semantic-paper or semantic-paper-small.",
    ),
]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change one part of the recipe.")
]
Photos = Annotated[
    list[Path] | None, Option(metavar="DIR", help="A folder of ordinary JPEG or WebP photos.")
]
Spectra = Annotated[
    Path | None, Option(metavar="DIR", help="Spectra of cameras and lamps, for the RAW classifier.")
]
MappingsOption = Annotated[
    Path | None,
    Option("--mappings", metavar="DIR", help="What real wrong renderings do to colours."),
]
StartFrom = Annotated[
    Path | None, Option(metavar="FILE", help="Train on from these weights, not from random ones.")
]
Seed = Annotated[int, Option(metavar="NUMBER", min=0, max=10**9)]


def find_recipe(name: str, settings: list[str] | None) -> Any:
    from wbapp.lab.training.mixed import MIXED_RECIPES
    from wbapp.lab.training.recipes import RECIPES, RENDERED_RECIPES, with_settings
    from wbapp.lab.training.segmenter import SEGMENTER_RECIPES
    from wbapp.lab.training.semantic import SEMANTIC_RECIPES
    from wbapp.lab.training.skin import SKIN_RECIPES

    recipes = {
        **RECIPES,
        **RENDERED_RECIPES,
        **MIXED_RECIPES,
        **SKIN_RECIPES,
        **SEGMENTER_RECIPES,
        **SEMANTIC_RECIPES,
    }
    if name not in recipes:
        raise UserError(f"there is no recipe {name!r}; choose from {', '.join(recipes)}")
    return with_settings(recipes[name], settings or [])


def read_extras(recipe: "Recipe", photos: list[Path] | None, spectra: Path | None) -> "Extras":
    from wbapp.lab.training.batches import Extras
    from wbapp.lab.training.scenes import find_photos, load_colour_photos
    from wbapp.lab.training.spectra import simulate

    ordinary = (
        load_colour_photos(find_photos(photos, "train"), recipe.view_side) if photos else None
    )
    return Extras(ordinary, simulate(spectra, "train") if spectra else None)


def rooms(
    photos: Annotated[list[Path], Argument(help="Folders of ordinary photos, for textures.")],
    out: Annotated[Path, Option(metavar="DIR")],
    count: Annotated[int, Option(metavar="NUMBER", min=1, max=100_000)] = 1200,
) -> None:
    """Render rooms for the mixed-light recipe. Run it again to carry on after a stop."""
    from wbapp.lab.training.rooms import write_rooms
    from wbapp.lab.training.scenes import find_photos

    write_rooms(out, count, find_photos(photos, "train"))
    tell(f"{out} holds the rooms")


def train(
    data: Data,
    out: Annotated[Path, Option(metavar="FILE", help="The weights file to write.")],
    recipe: RecipeName = "any-camera",
    settings: Settings = None,
    photos: Photos = None,
    people: Annotated[
        list[Path] | None, Option(metavar="DIR", help="For rendered: a folder of portraits.")
    ] = None,
    meant: Annotated[
        list[Path] | None,
        Option(
            metavar="DIR",
            help="For rendered and mixed: photos whose strong colour is meant, as in sunsets.",
        ),
    ] = None,
    spectra: Spectra = None,
    mappings: MappingsOption = None,
    checkpoint: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Where to keep the progress. By default beside --out, until done."
        ),
    ] = None,
    start_from: StartFrom = None,
    seed: Seed = 0,
    device: DeviceOption = DeviceChoice.auto,
    overwrite: Overwrite = False,
) -> None:
    """Train a model. Run the same command again to resume after a stop."""
    from wbapp.lab.training.classifier import train_classifier
    from wbapp.lab.training.labelled import load_sets
    from wbapp.lab.training.loop import Run
    from wbapp.lab.training.mappings import Mappings
    from wbapp.lab.training.mixed import MixedRecipe, train_mapper
    from wbapp.lab.training.recipes import RenderedRecipe
    from wbapp.lab.training.rendered import Folders, read_sources, train_rendered
    from wbapp.lab.training.segmenter import SegmenterRecipe, train_segmenter
    from wbapp.lab.training.semantic import SemanticRecipe, train_semantic
    from wbapp.lab.training.skin import SkinRecipe, train_skin
    from wbapp.networks.device import Device
    from wbapp.networks.segmenter import Segmenter
    from wbapp.system.bundled import shipped_weights

    prepare_decoding()
    refuse_existing(overwrite, out)
    chosen, temporary = find_recipe(recipe, settings), out.with_name(f"{out.name}.checkpoint")

    def work(kind: str) -> None:
        run = Run(kind, seed, checkpoint or temporary, start_from)
        if isinstance(chosen, SegmenterRecipe):
            train_segmenter(data, chosen, run).save(out)
        elif isinstance(chosen, SkinRecipe):
            train_skin(data, photos or [], chosen, run).save(out)
        elif isinstance(chosen, MixedRecipe):
            train_mapper(data, photos or [], meant or [], chosen, run, out)
        elif isinstance(chosen, SemanticRecipe):
            segmenter = Segmenter.load(shipped_weights("segmenter")).to(run.device)
            real = Mappings.load(mappings, "train") if mappings else None
            train_semantic(data, chosen, run, segmenter, real).save(out)
        elif isinstance(chosen, RenderedRecipe):
            folders = Folders(data, photos or [], people or [], meant or [], mappings)
            train_rendered(read_sources(folders, chosen, kind), chosen, run).save(out)
        else:
            extras = read_extras(chosen, photos, spectra)
            train_classifier(load_sets(data), chosen, run, extras).save(out)

    Device(device, tell).attempt(work)
    if not checkpoint:
        temporary.unlink()
    tell(f"Wrote {out}")
