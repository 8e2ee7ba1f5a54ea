"""The reference tissue against its own modes and against elasticity, and the spring that stands in for it."""

import numpy as np
import pytest
from bulk_scenes import SMALL_TISSUE, shaken

import softsim
from support import real_trace

SLAB = {
    "shape": "block",
    "facing": "+y",
    "size_m": [1, 0.05, 1],
    "density_kg_m3": 1000,
    "poisson_ratio": 0.25,
}
SLAB |= {"youngs_modulus_pa": 2500, "viscosity_pa_s": 10}  # Its shear modulus is 1,000 Pa.


def test_the_preset_rings_within_2_percent_of_its_first_mode_and_inside_the_bands():
    result = softsim.ringdown("tissue")
    assert result.predicted.natural_hz == pytest.approx(result.modes[0].natural_hz, rel=1e-3)
    assert result.measured.natural_hz == pytest.approx(result.modes[0].natural_hz, rel=0.02)
    assert result.measured.zeta == pytest.approx(result.predicted.zeta, rel=0.02)
    assert {"natural_hz", "zeta"} <= set(result.bands)
    assert all(band.within for band in result.bands.values())
    errors = [abs(trial.frequency_error) for trial in result.refinements]
    assert errors == sorted(errors, reverse=True)
    large, *_, small, least = (trial.natural_hz for trial in result.amplitudes)
    assert abs(small - least) < 1e-4 < abs(large - least)
    assert result.warnings == ()


@pytest.mark.parametrize(
    ("tissue", "axis"),
    [({"shape": "block"}, "x"), ({"facing": "+x", "cells": [2, 3, 3]}, "z"), ({"poisson_ratio": 0.3}, "y")],
)
def test_a_lightly_damped_tissue_converges_on_its_mode(tissue, axis):
    tissue = SMALL_TISSUE | {"viscosity_pa_s": 15, "substeps_per_s": 4000} | tissue
    result = softsim.ringdown({"tissues": [tissue]}, axis=axis)
    assert abs(result.refinements[-1].frequency_error) < 0.005
    assert result.refinements[-1].zeta == pytest.approx(result.predicted.zeta, rel=0.03)


def test_a_finer_mesh_is_given_the_sub_steps_that_keep_its_damping():
    result = softsim.ringdown({"tissues": [{"cells": [2, 2, 8]}]})
    assert result.tissue["substeps_per_s"] > 5000
    assert result.measured.zeta == pytest.approx(result.predicted.zeta, rel=0.05)


def test_a_wide_slab_rings_and_leans_as_a_layer_in_shear_does():
    slab = SLAB | {"cells": [6, 6, 6], "substeps_per_s": 1440}
    turn_per_s = np.pi / 2 * np.sqrt(1000 / 1000) / 0.05
    result = softsim.ringdown({"tissues": [slab]}, axis="x")  # Its free edges make it a little softer.
    for mode in (result.predicted, result.measured):
        assert mode.natural_hz == pytest.approx(turn_per_s / (2 * np.pi), rel=0.03)
    assert result.predicted.zeta == pytest.approx(10 * turn_per_s / (2 * 1000), rel=0.05)
    leaning = slab | {"gravity_m_s2": [0.1, 0, 0], "viscosity_pa_s": 50}
    tissues = softsim.run({"tissues": [leaning]}, ticks=45).tissues
    top = np.abs(tissues.home_m - [0, 0.05, 0]).sum(axis=1).argmin()
    lean_m = tissues.position_m[-1, top, 0] - tissues.position_m[0, top, 0]
    assert lean_m == pytest.approx(1000 * 0.1 * 0.05**2 / (2 * 1000), rel=0.03)


def test_it_keeps_its_volume_and_its_ledger_closes():
    run = softsim.run("tissue", shaken(2))
    corners = run.tissues.position_m[:, run.tissues.corners]
    volumes = np.abs(np.linalg.det(corners[:, :, 1:] - corners[:, :, :1])).sum(axis=1) / 6
    (found,) = run.conservation.tissues
    assert found.peak_offset_m == pytest.approx(np.linalg.norm(run.tissues.offset_m, axis=2).max())
    assert found.peak_offset_m > 0.002
    assert found.volume_error == pytest.approx(np.abs(volumes / volumes[0] - 1).max(), rel=1e-6)
    assert found.volume_error < 0.01
    assert found.ledger.closes
    energy = found.ledger.energy_j.terms
    assert abs(energy["integration"]) < 0.1 * -energy["viscosity"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"youngs_modulus_pa": 1e6, "substeps_per_s": 1440}, "too stiff or too viscous"),
        ({"cells": [2, 2, 8], "substeps_per_s": 1440}, "too stiff or too viscous"),
        ({"viscosity_pa_s": 2}, "damp it as 1.05 Pa s"),
    ],
)
def test_a_material_that_the_sub_steps_cannot_deliver_is_a_warning(change, words):
    scene = {"tissues": [SMALL_TISSUE | change]}
    assert any(words in each for each in softsim.run(scene, ticks=1).warnings)
    assert any(words in each for each in softsim.ringdown(scene).warnings)


def test_the_tuned_springs_stated_error_is_what_a_run_of_it_shows():
    scene, trace = {"tissues": [SMALL_TISSUE]}, shaken(4)
    tuning = softsim.tune(scene, trace=trace)
    assert tuning.fit.to_s < tuning.test.from_s
    assert tuning.test.error_share < 0.1
    held = scene | {"detail": {"springs": [tuning.spring], "events": [{"tick": 0, "level": "spring"}]}}
    fine, cheap = (softsim.run(each, trace) for each in (scene, held))
    tested = fine.time >= tuning.test.from_s
    tip = fine.tissues.home_m[:, 2].argmin()
    errors_m = np.linalg.norm(fine.tissues.position_m - cheap.tissues.position_m, axis=2)[tested, tip]
    assert np.sqrt((errors_m**2).mean()) == pytest.approx(tuning.test.tip_rms_error_m, rel=1e-6)
    point = softsim.run(tuning.scene, trace).points.offset_m[tested, 0]
    assert np.sqrt((point**2).sum(axis=1).mean()) == pytest.approx(tuning.test.rms_offset_m, rel=0.1)


def test_a_tissue_that_turns_inside_out_is_no_reference(tmp_path):
    scene = {"tissues": [SMALL_TISSUE | {"youngs_modulus_pa": 100, "viscosity_pa_s": 1}]}
    tuning = softsim.tune(scene, trace=shaken(size_m=0.1), output=tmp_path / "spring.json")
    assert not tuning
    assert not (tmp_path / "spring.json").exists()
    for result in (tuning, softsim.detail(scene, shaken(1, size_m=0.1))):
        assert any("inside out" in warning for warning in result.warnings)


def test_a_spring_that_is_fitted_to_jumps_holds_on_another_recording():
    fitted, other = real_trace("bvh_cmu_01_01_jumps.bvh"), real_trace("bvh_rokoko_beatsaber.bvh")
    tuning = softsim.tune("tissue", trace=fitted, test=other)
    assert tuning.test.source["name"] == other.name
    assert tuning.test.error_share < 0.15
    with pytest.raises(softsim.InputError, match="the recording that the spring is fitted to"):
        softsim.tune("tissue", trace=fitted, test=fitted)
