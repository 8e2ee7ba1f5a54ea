"""Checks a run, and puts its page together."""

import base64
import hashlib
import math
import os
import warnings
from collections.abc import Sequence
from importlib import resources
from typing import Any

import jinja2
from markupsafe import Markup

from softsim import _core
from softsim._arguments import Path
from softsim._bulk import has_bulk
from softsim._errors import InputError, SoftsimWarning, warn
from softsim._output import require_writable, write_atomically
from softsim._plots import words
from softsim._report import panels, playback, rig_playback, tables, verdicts, vr_playback
from softsim._results import counted
from softsim._rig import solver_words
from softsim._run import Run
from softsim._sources import Simulated, Stored
from softsim._stored import info, verify


def _asset(name: str) -> str:
    return (resources.files(__package__) / name).read_text(encoding="utf-8")


def _allowance(text: str) -> str:
    """What lets this one inline style or script through the page's policy, and no other."""
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _check(path: Path) -> verdicts.Integrity:
    """Raises DamagedRunError if the file is not what was written."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SoftsimWarning)  # The page lists them.
        content_hash = info(path)["content_hash"]
    verified = verify(path)
    if verified:
        return verdicts.Integrity(content_hash, None)
    file = verified.files[0]
    if file.mismatch is None:
        # The page is passed around, so it names no folder.
        return verdicts.Integrity(content_hash, str(file.error).replace(os.fsdecode(path), "the file"))
    found = file.mismatch
    place = " of ".join(filter(None, (found.field, found.part)))
    when = "" if found.tick is None else f" at tick {found.tick}"
    return verdicts.Integrity(
        content_hash, f"{place}{when} is {found.stored}, but replays as {found.replayed}."
    )


def _of_points(run: Run) -> dict[str, Any]:
    if not run.findings["summary"]:
        return {"playback": None}
    return {"springs": tables.springs(run), "points": tables.points(run), "playback": playback.of(run)}


def _of_chains(run: Run) -> dict[str, Any]:
    if "rig" not in run.findings:
        return {"rig": None}
    return {
        "rig": run.rig,
        "chains": tables.chains(run),
        "kinds": ["tail", "shaft"] + ["link"] * bool(run.scene["links"]),
        "lint": [f"{each.part}: {each.message}" for each in run.rig.lint],
    }


def _of_vr_body(run: Run) -> dict[str, Any]:
    if run.vr is None:
        return {"vr": None}
    counts = run.vr.event_counts
    return {
        "vr": run.vr,
        "vr_bodies": tables.bodies(run),
        "incidents": vr_playback.incidents(run),
        "incident_count": sum(counts[kind] for kind in counts if not kind.startswith(("contact", "touch"))),
    }


def render(run: Run, integrity: verdicts.Integrity | None) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "counted": counted,
        "share": words.share,
        "degrees": math.degrees,
        "solver_words": solver_words,
    }
    scripts = ["scene.js", "transport.js"] + ["player.js"] * bool(run.findings["summary"])
    played = [noun for key, noun in (("vr", "the VR body"), ("rig", "the chains")) if key in run.findings]
    if played:
        of_vr_body = ["vr_motion.js", "vr_scene.js", "vr_panel.js"] * ("vr" in run.findings)
        scripts += ["rig_motion.js", "rig_scene.js", *of_vr_body, "rig_player.js"]
    style, script = _asset("page.css"), "".join(map(_asset, scripts))
    return environment.get_template("page.html").render(
        style=Markup(style),
        script=Markup(script),
        style_allowance=Markup(_allowance(style)),
        script_allowance=Markup(_allowance(script)),
        version=_core.version,
        found=run.findings,
        events=run.events,
        description=run.scene.get("description", ""),
        is_trusted=integrity is None or integrity.failure is None,
        verdicts=verdicts.of(run, integrity),
        panels=panels.of(run),
        bulk=run.conservation if has_bulk(run.findings) else None,
        played_parts=" and ".join(played),
        rig_playback=rig_playback.of(run) if played else None,
        **_of_points(run),
        **_of_chains(run),
        **_of_vr_body(run),
    )


def write(source: Run | Path, output: Path) -> bool:
    """False if the run does not replay."""
    inputs: Sequence[Path] = source._source.files if isinstance(source, Run) else [source]
    require_writable(output, inputs)
    if isinstance(source, Run) and isinstance(source._source, Simulated):
        run, integrity = source, None
    else:
        # A file is opened afresh, so that what is shown is what has just been checked.
        integrity, run = _check(inputs[0]), Run(Stored(inputs[0]))
        if isinstance(source, Run) and source.findings != run.findings:
            raise InputError(
                f"{os.fsdecode(inputs[0])}: another run has replaced the one opened. Open it again."
            )
    write_atomically(output, render(run, integrity).encode(errors="replace"), inputs=inputs)
    if integrity and integrity.failure:
        warn([f"the run does not replay, and its report says so: {integrity.failure}"], depth=2)
        return False
    return True
