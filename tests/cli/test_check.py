"""The gate: limits, waivers, and what may never pass."""

import json
from xml.etree import ElementTree

import pytest

import softsim
from rigs import CHAIN_METRICS
from support import GAIT, ROOT, cli, refusal, report, write_json
from vr_rigs import VR_METRICS

BULK_METRICS = ["volume_error", "inverted_ticks", "energy_error", "overlap_m", "pop_m", "unclosed_expansions"]
HAIR = {"name": "hair", "k": 200, "c": 60, "clamp_units": 2}
SKIRT = {"name": "skirt", "k": 300, "c": 80, "clamp_units": 2}


def outcomes(scene, **options):
    return {check.name: check for check in softsim.check(scene, **options).checks}


def misses(scene, **options):
    return {
        name: check.status for name, check in outcomes(scene, **options).items() if check.status != "passed"
    }


def test_the_body_fails_on_its_known_faults():
    checks = report("check", "body", "--firmness", 3, status=1)["checks"]
    failed = {check["name"] for check in checks if check["status"] == "failed"}
    assert failed >= {"skirt/rests", "chest/natural_hz/x", "chest/uncapped", "thigh/natural_hz/y"}
    assert [name for name in failed if name.startswith("hair")] == []
    assert "hair/zeta/y" not in {check["name"] for check in checks}


def test_a_sound_scene_passes(tmp_path):
    assert (
        "Passed. Of 7 checks: 7 passed"
        in cli("check", write_json(tmp_path / "scene.json", {"points": [HAIR]})).stdout
    )
    assert softsim.check({"points": [HAIR]})
    assert not softsim.check({"points": [SKIRT]})


def test_every_metric_is_the_figure_that_its_probe_gives_and_can_miss():
    plant = {"k": [300, 200, 200, 250], "c": 200, "clamp_units": 2}
    scene = {"points": [plant | {"name": "p"}]}
    summary = softsim.run(scene, trace=GAIT).summary["p"]
    ringdown = softsim.ringdown(**plant, axis="z")
    measured = vars(ringdown.measured)
    expected = {f"{name}/z": value for name, value in measured.items() if name != "intervals"} | {
        "stiffness_ratio": 1,
        "observed_settling_s/z": ringdown.observed_settling_s,
        "worst_time_to_rest_s": softsim.deadzone(**plant).worst_time_to_rest_s,
        "lag_m/z": softsim.conservation(scene).plants[0].lag[2].measured_m,
        "excursion_ratio/z": softsim.response(**plant).excursion_ratios["z"],
        "peak_to_peak_m/z": summary.peak_to_peak_m[2],
        "rms_offset_m": summary.rms_offset_m,
        "peak_offset_m": summary.peak_offset_m,
        "clamp_share": summary.clamp_share,
    }
    schema = json.loads((ROOT / "docs" / "scene.schema.json").read_text())["$defs"]["limits"]["properties"]
    assert {name.split("/")[0] for name in expected} | {*CHAIN_METRICS, *VR_METRICS, *BULK_METRICS} == {
        name for name in schema if "range" in schema[name].get("$ref", "")
    }

    def statuses(ends):
        limits = {"p": {name: ends(value) for name, value in expected.items()}}
        found = outcomes(scene | {"limits": limits}, trace=GAIT)
        return {found["p/" + name].status for name in expected}

    assert statuses(lambda value: [value, value]) == {"passed"}
    assert (
        statuses(lambda value: [value + 1e-9, None])
        == statuses(lambda value: [None, value - 1e-9])
        == {"failed"}
    )


def test_the_earlier_chest_misses_the_bands_of_soft_tissue():
    scene = {
        "points": [{"name": "p", "k": 60, "c": 100, "clamp_units": 2}],
        "limits": {"p": {"bands": "soft_tissue"}},
    }
    assert set(misses(scene)) >= {"p/natural_hz/y", "p/zeta/y", "p/no_resonance_hz/y", "p/no_resonance"}


def test_an_unstable_spring_fails():
    assert set(misses({"points": [{"name": "p", "k": 3600, "c": 1000, "clamp_units": 1}]})) == {
        "p/stable",
        "p/rests",
        "p/passive",
    }


def test_a_longer_search_finds_a_rarer_cycle():
    scene = {"points": [{"name": "p", "k": 2327, "c": 746, "clamp_units": 1}]}
    assert misses(scene, search=50000) == {"p/rests": "failed"}


def test_assert_gates_on_each_probe_that_has_a_verdict():
    assert softsim.deadzone(preset="belly")
    assert not softsim.deadzone(preset="skirt", timing=False)
    assert softsim.conservation({"points": [HAIR]})
    assert not softsim.conservation({"points": [{"k": 3600, "c": 1000}]})


def test_later_patterns_and_single_axes_outrank_the_defaults():
    scene = {
        "bodies": [{"name": "a"}, {"name": "b"}],
        "limits": {"*.thigh": {"natural_hz/x": None, "natural_hz": [5, 6]}, "b.*": {"natural_hz/y": [1, 2]}},
    }
    found = {name: check.limit for name, check in outcomes(scene).items() if "thigh/natural" in name}
    assert found == {
        "a.thigh/natural_hz/y": [5, 6],
        "a.thigh/natural_hz/z": [5, 6],
        "b.thigh/natural_hz/y": [1, 2],
        "b.thigh/natural_hz/z": [5, 6],
    }


@pytest.mark.parametrize(
    ("point", "limits", "extra", "options", "name", "words"),
    [
        ({"k": 20, "c": 900}, {"zeta/y": [0, 9]}, {}, {}, "zeta/y", "overdamped"),
        ({"k": 0}, {"stiffness_ratio": [0, None]}, {}, {}, "stiffness_ratio", "0 below and 0 above"),
        ({}, {}, {}, {"max_states": 1000}, "rests", "too many states"),
        ({}, {"no_resonance": True}, {}, {"ticks": 5}, "no_resonance", "too short"),
        ({}, {"no_resonance": True}, {}, {"ticks": 600}, "no_resonance", "nothing shakes it"),
        ({}, {"clamp_share": [0, 0]}, {}, {"ticks": 600}, "clamp_share", "nothing shakes it"),
        ({}, {}, {"kicks": [{"tick": 1, "velocity_q8": [2**45, 0, 0]}]}, {}, "ledgers_close", "probe failed"),
    ],
)
def test_a_metric_that_is_missing_or_nan_or_crashed_fails_and_cannot_be_waived(
    point, limits, extra, options, name, words
):
    waivers = [{"check": "*", "reason": "all is forgiven"}]
    result = softsim.check(
        {"points": [HAIR | point], "limits": {"*": limits}, "waivers": waivers} | extra, **options
    )
    (check,) = [check for check in result.checks if check.name == "hair/" + name]
    assert (result.passed, check.status, check.value) == (False, "error", None)
    assert words in check.detail


def test_a_waiver_passes_its_own_miss_and_no_other():
    scene = {"points": [HAIR, SKIRT], "waivers": [{"check": "skirt/rests", "reason": "too small to see"}]}
    assert softsim.check(scene).passed
    assert outcomes(scene)["skirt/rests"].reason == "too small to see"
    assert misses(scene | {"points": [SKIRT, SKIRT | {"name": "skirt2"}]}) == {
        "skirt/rests": "waived",
        "skirt2/rests": "failed",
    }
    every_axis = {
        "points": [HAIR],
        "limits": {"*": {"zeta": [0.3, 1]}},
        "waivers": [{"check": "hair/zeta", "reason": "r"}],
    }
    assert list(misses(every_axis).values()) == ["waived"] * 3


def test_a_waiver_that_no_longer_applies_is_reported(tmp_path):
    waivers = [{"check": name, "reason": "old"} for name in ("hair/rests", "cape/rests")]
    scene = write_json(tmp_path / "scene.json", {"points": [HAIR], "waivers": waivers})
    assert [waiver["cause"] for waiver in report("check", scene)["stale_waivers"]] == [
        "what it names now passes",
        "it names no check",
    ]
    assert cli("check", scene).stderr.count("no longer applies") == 2


def test_junit_has_every_check_and_keeps_a_users_text_as_text(tmp_path):
    name, reason = '<b>"é"&amp;\uffff', "]]></skipped>\x07"
    scene = {
        "points": [SKIRT | {"name": name}, SKIRT, HAIR | {"k": 20, "c": 900}],
        "limits": {"hair": {"zeta/y": [0, 1]}},
        "waivers": [{"check": "skirt/rests", "reason": reason}, {"check": "gone", "reason": "r"}],
    }
    result = report(
        "check", write_json(tmp_path / "scene.json", scene), "--junit", tmp_path / "out.xml", status=1
    )
    (suite,) = ElementTree.parse(tmp_path / "out.xml").getroot()
    assert len(suite) == int(suite.get("tests")) == len(result["checks"]) + 1
    for tag, total, count in [("failure", "failures", 1), ("error", "errors", 1), ("skipped", "skipped", 2)]:
        assert len(suite.findall(f"*/{tag}")) == int(suite.get(total)) == count
    assert suite.find("*[failure]").get("name") == name[:-1] + "\ufffd/rests"
    assert reason[:-1] in suite.find("*/skipped").get("message")


def test_a_check_that_does_not_finish_leaves_no_earlier_pass_behind(tmp_path):
    scene = write_json(tmp_path / "scene.json", {"points": [HAIR], "limits": {"*": {"zeta": [0.01, 0.1]}}})
    path = tmp_path / "out.xml"
    cli("check", scene, "--junit", path)
    assert ElementTree.parse(path).getroot().get("errors") == "0"
    refusal("check", tmp_path / "absent.json", "--junit", path)
    assert ElementTree.parse(path).getroot().get("errors") == "1"
    assert "stopped" in ElementTree.parse(path).find(".//testcase/error").text


def test_junit_never_replaces_an_input(tmp_path):
    scene = write_json(tmp_path / "scene.json", {"points": [HAIR]})
    refusal("check", scene, "--junit", scene)
    assert json.loads(scene.read_text()) == {"points": [HAIR]}


@pytest.mark.parametrize(
    ("limits", "words"),
    [
        ({"hiar": {"zeta": [0, 1]}}, 'Did you mean "hair"?'),
        ({"*": {"zeta": [1, 0]}}, "[least, most]"),
        (
            {
                "*": dict.fromkeys(
                    [
                        "stable",
                        "uncapped",
                        "rests",
                        "ledgers_close",
                        "invariant",
                        "passive",
                        "keeps_going_undamped",
                    ]
                )
            },
            "nothing to check",
        ),
    ],
)
def test_limits_that_would_check_nothing_are_refused(limits, words, tmp_path):
    assert words in refusal(
        "check", write_json(tmp_path / "scene.json", {"points": [HAIR], "limits": limits})
    )


def test_limits_and_waivers_change_no_run(tmp_path):
    plain = {"points": [HAIR]}
    judged = plain | {"limits": {"*": {"zeta": [0, 1]}}, "waivers": [{"check": "*", "reason": "r"}]}
    for name, scene in (("a", plain), ("b", judged)):
        softsim.run(scene, trace=GAIT, output=tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
