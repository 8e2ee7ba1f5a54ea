"""The verdicts on a run's VR body. Its ledger is judged with those of the points."""

from softsim._plots import words
from softsim._plots.vr_rows import LEAST_LAG_M
from softsim._report.tones import Verdict, some_of
from softsim._results import counted
from softsim._rig import LEAST_CLIP_M
from softsim._vr import VrBody

#: What a hand or the torso does, by the kind of event. The prop's name follows, if there is one.
DEEDS = {
    "grab": "grabs",
    "release": "lets go of",
    "miss": "grabs at nothing",
    "snap": "snaps back to its target",
    "break_far": "lags too far, and loses",
    "break_two_hands": "pulls against the other hand, and loses",
    "break_snap": "lags past its snap distance, and loses",
    "break_strain": "strains too long, and loses",
    "contact_begin": "hits",
    "contact_end": "comes off",
    "touch_begin": "enters",
    "touch_end": "leaves",
}


def _first(vr: VrBody, kind: str) -> str:
    """Empty if it is not among the incidents that the findings list."""
    for each in vr.incidents:
        if each.kind.startswith(kind):
            prop = f" {some_of([each.other])}" if each.other else ""
            return f"First at {each.time_s:.2f} s: {each.part} {DEEDS[each.kind]}{prop}."
    return ""


def _is_idle(vr: VrBody) -> bool:
    return all(each.peak_force_n < 1e-6 and each.peak_lag_m < LEAST_LAG_M for each in vr.steered)


def _lag(vr: VrBody) -> Verdict:
    if _is_idle(vr):
        return Verdict("Lag", "unknown", "Not tried", "No target moved, and nothing pushed.")
    worst = max(vr.steered, key=lambda each: each.peak_lag_m)
    detail = "Each keeps to its target."
    if worst.peak_lag_m >= LEAST_LAG_M:
        detail = (
            f"The most is {1000 * worst.peak_lag_m:.1f} mm, by {worst.name} at {worst.peak_lag_time_s:.2f} s."
            f" In 99% of the ticks it is within {1000 * worst.lag_p99_m:.1f} mm."
        )
    if ghosts := [each for each in vr.steered if each.ghost_s]:
        longest = max(ghosts, key=lambda each: each.ghost_s)
        headline = f"{longest.name} is a ghost for {longest.ghost_s:.3g} s"
        detail += "".join(
            f" {each.name} is a ghost for {each.ghost_s:.3g} s." for each in ghosts if each is not longest
        )
        detail += "".join(
            f" {each.name} is still held back at the end." for each in ghosts if each.ends_held_back
        )
        return Verdict(
            "Lag", "caution", headline, f"That is {words.share(longest.ghost_share)} of the run. {detail}"
        )
    return Verdict("Lag", "good", "Never a ghost", detail)


def _budget(vr: VrBody) -> Verdict:
    if _is_idle(vr):
        return Verdict("Budget", "unknown", "Not tried", "No force was needed.")
    force = max(vr.steered, key=lambda each: each.force_budget_share)
    torque = max(vr.steered, key=lambda each: each.torque_budget_share)
    shares = [
        f"{body.name} is at its {budget} for {words.share(share)} of the ticks."
        for body, budget, share in (
            (force, f"{force.force_n:.4g} N", force.force_budget_share),
            (torque, f"{torque.torque_n_m:.4g} N m", torque.torque_budget_share),
        )
        if share
    ]
    if not shares:
        return Verdict("Budget", "good", "Never reached", "No force or torque was capped.")
    count = sum(bool(each.force_budget_share or each.torque_budget_share) for each in vr.steered)
    return Verdict("Budget", "note", f"Reached by {count} of {len(vr.steered)}", " ".join(shares))


def _snaps(vr: VrBody) -> Verdict:
    if count := vr.event_counts["snap"]:
        return Verdict("Snaps", "bad", counted(count, "snap"), _first(vr, "snap"))
    return Verdict("Snaps", "note", "None", "Nothing jumped back to its target.")


def _grips(vr: VrBody) -> Verdict:
    counts = vr.event_counts
    tally = f" {counted(counts['miss'], 'grab')} missed." * bool(counts["miss"])
    if breaks := sum(each.grip_breaks for each in vr.steered):
        return Verdict("Grips", "bad", counted(breaks, "break"), _first(vr, "break_") + tally)
    if counts["miss"]:
        return Verdict("Grips", "caution", f"{counted(counts['miss'], 'grab')} missed", _first(vr, "miss"))
    return Verdict("Grips", "note", "None broke", f"{counted(counts['grab'], 'grab')} after the start.")


def _contacts(vr: VrBody) -> Verdict:
    count, doubts = vr.event_counts["contact_begin"], []
    if vr.unswept_ticks:
        doubts.append(
            f"In {counted(vr.unswept_ticks, 'tick')}, the motion could not be resolved: "
            "a body may have passed through another, or a prop whirled."
        )
    if passing := [each.name for each in vr.bodies if each.passing_s]:
        doubts.append(f"Put inside something, and left to pass through it: {some_of(passing)}.")
    worst = max(vr.bodies, key=lambda each: each.penetration_m)
    if worst.penetration_m > LEAST_CLIP_M:
        where = f"{some_of([worst.name])} in {some_of([str(worst.penetration_into)])}"
        detail = " ".join([f"The deepest is {where}, at {worst.penetration_time_s:.2f} s.", *doubts])
        return Verdict("Contacts", "bad", f"Penetration of {1000 * worst.penetration_m:.1f} mm", detail)
    if doubts:
        headline = "Not all were followed" if vr.unswept_ticks else "Some were passed through"
        return Verdict("Contacts", "bad" if vr.unswept_ticks else "caution", headline, " ".join(doubts))
    if not count:
        return Verdict("Contacts", "unknown", "Not tried", "No body hit anything.")
    return Verdict(
        "Contacts", "good", counted(count, "contact"), "No body is ever over 1 mm inside what stops it."
    )


def of(vr: VrBody) -> list[Verdict]:
    roles = {each.role for each in vr.bodies}
    judges = [_lag, _budget, _snaps] * bool(vr.steered) + [_grips] * ({"hand", "prop"} <= roles)
    may_meet = vr.obstacles or roles & {"prop", "pad"} or vr.event_counts["contact_begin"] or vr.unswept_ticks
    return [
        judge(vr) for judge in judges + [_contacts] * bool(may_meet or any(e.passing_s for e in vr.bodies))
    ]
