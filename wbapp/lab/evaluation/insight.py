"""Oh and Kim's pictures of what a trained network has learned, and where it fails."""

from collections.abc import Sequence

import numpy as np
import torch
from matplotlib.figure import Figure
from sklearn.manifold import TSNE
from torch import Tensor, nn

from wbapp.colour.lights import Light
from wbapp.colour.profiles import named_space
from wbapp.colour.spaces import Array
from wbapp.colour.temperature import light_to_temperature
from wbapp.errors import UserError
from wbapp.lab.evaluation.lights import score_model
from wbapp.lab.evaluation.report import Report, new_figure, plain
from wbapp.lab.training.labelled import Labelled
from wbapp.networks.classifier import Classifier
from wbapp.networks.scorer import ClusterScorer
from wbapp.photos.photo import raw_photo
from wbapp.rendering.edit import Edit
from wbapp.rendering.render import render


def _core(model: Classifier) -> nn.Module:
    """Return the part that was trained, where a frozen encoder stands beside it."""
    scorers = (each for each in model.network.modules() if isinstance(each, ClusterScorer))
    return next(scorers, model.network)


def _picture_convolutions(model: Classifier) -> list[nn.Conv2d]:
    """Return the layers that look at the picture, as against at its histograms."""
    network = _core(model)
    body = network.scene if isinstance(network, ClusterScorer) else network
    layers = [each for each in body.modules() if isinstance(each, nn.Conv2d)]
    return [each for each in layers if each.kernel_size[0] > 1] or layers


@torch.inference_mode()
def _outputs(
    model: Classifier, layer: nn.Module, images: Sequence[Labelled]
) -> tuple[Tensor, Tensor]:
    """Return one view of each image, and what the layer makes of it."""
    views, seen = torch.stack([model.views(image.sample)[0] for image in images]), []
    hook = layer.register_forward_hook(lambda _, __, output: seen.append(output.clone()))
    for batch in views.split(32):
        model.network(batch)
    hook.remove()
    return views, torch.cat(seen)


def _gallery(pictures: Sequence[Array], columns: int, titles: Sequence[str] = ()) -> Figure:
    rows = -(-len(pictures) // columns)
    figure = new_figure(1.3 * columns, (1.6 if titles else 1.3) * rows)
    for index, axes in enumerate(figure.subplots(rows, columns, squeeze=False).flat):
        axes.set_axis_off()
        if index < len(pictures):
            axes.imshow(pictures[index], interpolation="nearest")
            axes.set_title(plain(titles[index]) if titles else "", fontsize=7)
    return figure


def filters(model: Classifier, images: Sequence[Labelled]) -> Report:
    kernels = _picture_convolutions(model)[0].weight.detach()[:, :3].permute(0, 2, 3, 1).numpy()
    return Report(figure=_gallery([0.5 + 0.5 * k / np.abs(k).max() for k in kernels], 8))


def patches(model: Classifier, images: Sequence[Labelled]) -> Report:
    """Draw a row for each of eight units of the last convolution: what excites it most."""
    views, responses = _outputs(model, _picture_convolutions(model)[-1], images)
    strongest, positions = responses.flatten(2).max(2)
    side, cells, shown = views.shape[2], responses.shape[2], min(8, len(images))
    pictures = []
    for unit in strongest.std(0).topk(8).indices:
        for index in strongest[:, unit].topk(shown).indices:
            centre = (np.array(divmod(int(positions[index, unit]), cells)) + 0.5) * side / cells
            top, left = np.clip(centre - side / 4, 0, side / 2).astype(int)
            patch = views[index, :, top : top + side // 2, left : left + side // 2]
            exposed = patch * 0.2 / views[index].mean().clamp(min=1e-9)
            pictures.append((exposed.clamp(0, 1) ** (1 / 2.2)).permute(1, 2, 0).numpy())
    return Report(figure=_gallery(pictures, shown))


def tsne(model: Classifier, images: Sequence[Labelled]) -> Report:
    if len(images) < 5:
        raise UserError("t-SNE needs five images or more")
    network = _core(model)
    if isinstance(network, ClusterScorer):  # Its last hidden layer, taken over all the clusters.
        features = _outputs(model, network.score[-2], images)[1].flatten(1)
    else:
        last = [each for each in network.modules() if isinstance(each, nn.Linear | nn.Conv2d)][-2]
        features = _outputs(model, last, images)[1].relu().flatten(1)
    points = TSNE(perplexity=min(30, len(images) / 4), random_state=0).fit_transform(
        features.numpy()
    )
    mireds = [1e6 / light_to_temperature(image.light, image.sample.camera)[0] for image in images]
    axes = (figure := new_figure()).subplots()
    figure.colorbar(
        axes.scatter(points[:, 0], points[:, 1], c=mireds, s=12, cmap="coolwarm"),
        label="True light, mired",
    )
    axes.set(xticks=[], yticks=[])
    return Report(figure=figure)


def failures(model: Classifier, images: Sequence[Labelled]) -> Report:
    def under(image: Labelled, light: Light) -> Array:
        return render(raw_photo(image.sample), Edit(light), named_space("srgb"))

    result, pictures, titles = Report(["file", "error", "uncertainty"]), [], []
    for each in sorted(score_model(model, images, "cpu"), key=lambda each: -each.error)[:12]:
        result.rows.append([each.image.path.name, each.error, each.estimate.uncertainty])
        pictures += [under(each.image, each.estimate.light), under(each.image, each.image.light)]
        titles += [f"Estimate, {each.error:.1f}° off", "True light"]
    result.figure = _gallery(pictures, 6, titles)
    return result
