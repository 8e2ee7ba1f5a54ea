"""The few lines at the top of the page. Only what was shown to hold is "good"."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from softsim._bulk import has_bulk
from softsim._plots import words
from softsim._report import bulk_verdicts, rig_verdicts, vr_verdicts
from softsim._report.tones import Tone, Verdict, some_of
from softsim._results import counted
from softsim._run import Run

REST_TONES: dict[str, Tone] = {
    "rests": "good",
    "cycles": "bad",
    "sticks": "bad",
    "unproved": "unknown",
    "decays": "unknown",
}


class Integrity(NamedTuple):
    """Of a file whose content hash is right. `failure` says why its replay failed, if it did."""

    content_hash: str
    failure: str | None


def _tally(kinds: Iterable[str]) -> str:
    return ", ".join(f"{kind}: {number:,}" for kind, number in sorted(Counter(kinds).items()))


def _file(integrity: Integrity | None) -> Verdict:
    if integrity is None:
        return Verdict("File", "unknown", "Not verified", "This run was not read from a file, nor replayed.")
    if integrity.failure:
        detail = f"{integrity.failure} Nothing below can be relied on."
        return Verdict("File", "bad", "The replay failed", detail)
    detail = f"Its content hash is right ({integrity.content_hash}), and a replay gives the same bits."
    return Verdict("File", "good", "Intact, and replay verified", detail)


def _ledgers(run: Run) -> Verdict:
    ledgers, of_vr = run.findings["conservation"], run.vr.ledger if run.vr else None
    matched = ledgers.get("matched_points", [])
    names = [each["name"] for each in ledgers["points"] + matched if not each["closes"]]
    if of_vr and not of_vr.closes:
        names.insert(0, f"the VR body (from tick {of_vr.first_imbalance_tick})")
    if names or not ledgers["closes"]:
        return Verdict("Ledgers", "bad", "They do not close", f"Open for {some_of(names)}.")
    shares = {"a matched point's": max(each["worst_share"] for each in matched)} if matched else {}
    shares |= {"the VR body's": of_vr.worst_share} if of_vr else {}
    within = " and ".join(f"{share:.0e} of {whose}" for whose, share in shares.items())
    detail = f"on every tick, to {within} motion." if within else "exactly on every tick."
    detail += " Chains have no ledgers." * ("rig" in run.findings)
    return Verdict("Ledgers", "good", "They close", f"Momentum and energy balance {detail}")


def _rest(run: Run) -> Verdict:
    names: dict[str, list[str]] = {verdict: [] for verdict in REST_TONES}
    for spring in run.findings["plants"]:
        names[spring["deadzone"]["verdict"]] += spring["points"]
    labels = {
        "cycles": "Can swing for ever",
        "sticks": "Can stick off the anchor",
        "unproved": "Unproved",
        "decays": "Never put to sleep",
    }
    detail = " ".join(f"{label}: {some_of(names[each])}." for each, label in labels.items() if names[each])
    total = counted(len(run.findings["summary"]), "point")
    if restless := len(names["cycles"]) + len(names["sticks"]):
        return Verdict("Rest", "bad", f"{restless:,} of {total} may never rest", detail)
    if names["unproved"]:
        detail += " softsim deadzone can search further."
        return Verdict("Rest", "unknown", f"Unproved for {len(names['unproved']):,} of {total}", detail)
    if names["decays"]:
        return Verdict("Rest", "unknown", f"{len(names['decays']):,} of {total} decay without end", detail)
    how = {
        "q8": "proved for each axis, and searched on several at once",
        "matched": "a matched spring fell asleep in each trial",
    }
    solvers = {spring["plant"]["solver"] for spring in run.findings["plants"]}
    detail = f"With a still anchor: {'; '.join(text for solver, text in how.items() if solver in solvers)}."
    return Verdict("Rest", "good", "Every point comes to rest", detail)


def _ringdown(run: Run) -> Verdict:
    """A run has no limits, so a measurement is never good or bad in itself."""
    axes = [(spring, each) for spring in run.findings["plants"] for each in spring["ringdown"].values()]
    gaps = [
        (
            each["measured"]["natural_hz"] / each["requested"]["natural_hz"] - 1,
            spring["points"][0],
            each["axis"],
        )
        for spring, each in axes
        if each["measured"] and each.get("requested") and each["requested"]["natural_hz"] > 0
    ]
    detail = ""
    if gaps:
        gap, name, axis = max(gaps, key=lambda each: abs(each[0]))
        detail = f"The natural frequency furthest from its request is {gap:+.1%} off: {name}, on {axis}."
    missing = [each["status"] for _, each in axes if each["measured"] is None]
    if not missing:
        return Verdict("Ringdown", "note", "Measured on every axis", detail)
    tone: Tone = "bad" if "unstable" in missing else "unknown"
    headline = f"Not measured on {len(missing):,} of {len(axes):,} axes"
    return Verdict("Ringdown", tone, headline, f"{_tally(missing).capitalize()}. {detail}")


def _clamp(run: Run) -> Verdict:
    summary = run.findings["summary"]
    if clamped := [each for each in summary if each["clamp_ticks"]]:
        worst = max(clamped, key=lambda each: each["clamp_share"])
        headline = f"Hit by {len(clamped):,} of {counted(len(summary), 'point')}"
        detail = f"Longest by {worst['name']}, for {words.share(worst['clamp_share'])} of the ticks."
        return Verdict("Clamp", "caution", headline, f"{detail} There the motion is not the spring's.")
    if not any(each["peak_offset_m"] for each in summary):
        return Verdict("Clamp", "unknown", "Not tried", "No point left its anchor in this run.")
    return Verdict("Clamp", "good", "Never hit")


def _recording(run: Run) -> Verdict:
    source, warnings = run.findings["source"], run.warnings
    counts = {"warning": len(warnings), "assumption": len(source["assumptions"]) if source else 0}
    doubts = " and ".join(counted(number, noun) for noun, number in counts.items() if number)
    detail = f"{doubts}, listed below." if doubts else "No warnings or assumptions."
    if source is None:
        return Verdict("Input", "caution", "No recording: the anchors are still", detail)
    if source["synthetic"]:
        return Verdict("Input", "caution", "Synthetic: generated, not recorded", detail)
    return Verdict("Input", "caution" if doubts else "note", f"Read from {source['name']}", detail)


def of(run: Run, integrity: Integrity | None) -> list[Verdict]:
    findings = vr_verdicts.of(run.vr) if run.vr else []
    findings += rig_verdicts.of(run.rig) if "rig" in run.findings else []
    if run.findings["summary"]:
        findings += [judge(run) for judge in (_ledgers, _rest, _ringdown, _clamp)]
    elif run.vr:
        findings.append(_ledgers(run))
    findings += bulk_verdicts.of(run.conservation) if has_bulk(run.findings) else []
    findings.append(_recording(run))
    if integrity and integrity.failure:
        findings = [
            each._replace(
                tone="bad" if each.tone == "bad" else "unknown", headline=f"Unverified: {each.headline}"
            )
            for each in findings
        ]
    return [_file(integrity), *findings]
