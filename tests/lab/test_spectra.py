import colour
import numpy as np
import pytest

from tests.lab.sets import NANOMETRES, bell, write_set, write_spectra
from wbapp.colour.lights import AMBER_AXIS, angle
from wbapp.errors import UserError
from wbapp.lab.training.batches import Extras, LinearBatches
from wbapp.lab.training.classifier import config_for
from wbapp.lab.training.labelled import load_set
from wbapp.lab.training.recipes import Recipe
from wbapp.lab.training.spectra import daylight, simulate


@pytest.fixture
def spectra(tmp_path):
    return write_spectra(tmp_path / "spectra")


@pytest.mark.parametrize("kelvin", [4200, 6504, 7500, 20_000])
def test_daylight_is_the_cies(kelvin):
    basis = colour.colorimetry.SDS_BASIS_FUNCTIONS_CIE_ILLUMINANT_D_SERIES.values()
    wanted = colour.sd_CIE_illuminant_D_series(colour.temperature.CCT_to_xy_CIE_D(kelvin))
    found = daylight(np.array([each.values for each in basis]), kelvin)
    assert found == pytest.approx(wanted.values, abs=0.1)


def test_a_lamp_has_the_colour_that_its_spectrum_gives_and_no_uv_lamp_is_kept(spectra):
    simulated = simulate(spectra, "train")
    assert set(simulated.lamps) == {"bulb", "LED", "sodium", "daylight", "deep shade"}
    sensor = np.array([bell(600, 40), bell(535, 48), bell(460, 35)])
    bulb, d65 = (
        sensor @ np.interp(NANOMETRES, own.wavelengths, own.values)
        for own in (colour.SDS_ILLUMINANTS[name] for name in ("A", "D65"))
    )
    assert angle(simulated.lights[simulated.lamps == "bulb"], bulb / d65).min() < 0.5
    assert (np.log(simulated.lights[simulated.lamps == "deep shade"]) @ AMBER_AXIS).max() < -0.15
    assert simulated.matrices.sum(2) == pytest.approx(1)


def test_sodium_drains_colour_and_daylight_leaves_it(spectra):
    simulated = simulate(spectra, "train")
    gamuts = np.linalg.det(simulated.matrices)
    assert gamuts[simulated.lamps == "daylight"].mean() == pytest.approx(1, abs=0.05)
    assert gamuts[simulated.lamps == "sodium"].max() < 0.7


def test_simulated_lamps_keep_grey_on_the_label(spectra, tmp_path):
    images, simulated = load_set(write_set(tmp_path / "set")), simulate(spectra, "train")
    for image in images:
        image.sample.linear[:] = np.multiply(image.light, 0.5)
    recipe = Recipe(noise=0, rare_lights=0, patchwork=0, simulated=1, gain_jitter=0)
    extras = Extras(simulated=simulated)
    batch = LinearBatches(images, recipe, config_for(recipe, images), extras).draw(0)
    assert angle(batch.images.sum((2, 3)), batch.lights).max() < 0.01
    assert angle(batch.lights[:, None], simulated.lights).min(1).max() < 0.01


def test_the_study_scores_each_kind_of_lamp(wbapp, spectra, tmp_path):
    ran = wbapp("study", "lamps", write_set(tmp_path / "set", 4), "--spectra", spectra)
    means = {line[:10].strip(): float(line[10:].split()[0]) for line in ran.out.splitlines()[1:-1]}
    assert list(means) == ["daylight", "deep shade", "tungsten", "LED", "sodium"]
    assert 0 < means["tungsten"] < 8  # Taken for daylight, it would be over 15 degrees off.


def test_a_file_that_holds_no_spectra_is_named(spectra):
    (spectra / "lamps/notes.csv").write_text("nm,lamp\n400,bright\n")
    with pytest.raises(UserError, match=r"notes\.csv: not a table"):
        simulate(spectra, "train")
