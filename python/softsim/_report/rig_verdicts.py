"""The verdicts on a run's chains."""

from softsim._plots import words
from softsim._report.tones import Verdict, some_of
from softsim._results import counted
from softsim._rig import LEAST_CLIP_M, ChainSummary, Rig

MOST_JITTER_M = 1e-4  # The default limit of `check`.
_ENGINES = {"three-vrm": "three-vrm", "univrm": "UniVRM", "godot": "Godot"}


def _solver(rig: Rig) -> Verdict:
    if rig.profile is None:
        return Verdict("Solver", "note", "matched", "Its chains are authored in frequency and damping.")
    detail = "Its swing depends on the tick rate: softsim rates shows how much."
    if rig.profile == "reference":
        return Verdict("Solver", "note", "vrm: the reference algorithm", detail)
    engine = _ENGINES.get(rig.profile, rig.profile)
    if rig.profile_checked:
        return Verdict("Solver", "note", f"vrm, as {engine}", detail)
    doubt = f"This profile was written from the source of {engine}, which may move otherwise."
    return Verdict(
        "Solver", "caution", f"vrm, as {engine}: never run against that engine", f"{doubt} {detail}"
    )


def _excess_at_start_m(chain: ChainSummary) -> float:
    return chain.lead_in.depth_m - chain.depth_m if chain.lead_in else 0


def _clipping(rig: Rig) -> Verdict:
    bare = [chain.name for chain in rig.chains if not chain.colliders]
    unseen = f"No collider shows whether these go through the body: {some_of(bare)}." if bare else ""
    unsettled = max(rig.chains, key=_excess_at_start_m)
    if (start := unsettled.lead_in) and _excess_at_start_m(unsettled) > LEAST_CLIP_M:
        unseen += (
            f" Not counted: {1000 * start.depth_m:.1f} mm at {start.time_s:.2f} s, as the chains settle."
        )
    if clipping := rig.clipping:
        worst, where = clipping[0], clipping[0].deepest
        assert where is not None
        headline = f"{len(clipping):,} of {counted(len(rig.chains), 'chain')} by over 1 mm"
        detail = (
            f"The deepest is {some_of([worst.name])}: {1000 * where.depth_m:.1f} mm in "
            f"{some_of([where.collider])} at {where.time_s:.2f} s. "
            f"It clips in {words.share(worst.clip_share)} of the ticks."
        )
        return Verdict("Clipping", "bad", headline, f"{detail} {unseen}")
    if len(bare) == len(rig.chains):
        return Verdict("Clipping", "unknown", "Not tried", "No chain has a collider.")
    if bare:
        return Verdict("Clipping", "unknown", "None in the chains that have colliders", unseen)
    return Verdict(
        "Clipping", "good", "None", f"No bone or link is over 1 mm inside one of its colliders.{unseen}"
    )


def _tunnelling(rig: Rig) -> Verdict:
    if through := [(chain, chain.tunnel) for chain in rig.chains if chain.tunnel]:
        worst, where = max(through, key=lambda each: each[1].depth_m)
        headline = f"{len(through):,} of {counted(len(rig.chains), 'chain')}"
        detail = (
            f"Between two ticks, {some_of([worst.name])} passes {1000 * where.depth_m:.1f} mm into "
            f"{some_of([where.collider])} at {where.time_s:.2f} s, and the solver does not see it."
        )
        return Verdict("Tunnelling", "bad", headline, detail)
    if not any(chain.colliders for chain in rig.chains):
        return Verdict("Tunnelling", "unknown", "Not tried", "No chain has a collider.")
    return Verdict("Tunnelling", "good", "None", "No bone passes through one of its colliders between ticks.")


def _jitter(rig: Rig) -> Verdict:
    if restless := [chain for chain in rig.chains if chain.jitter_m > MOST_JITTER_M]:
        worst = max(restless, key=lambda chain: chain.jitter_m)
        headline = f"{len(restless):,} of {counted(len(rig.chains), 'chain')} at rest"
        detail = (
            f"{some_of([worst.name])} goes back and forth by {1000 * worst.jitter_m:.2f} mm, with the pose "
            f"held as it is at {worst.jitter_pose_s:.2f} s."
        )
        return Verdict("Jitter", "bad", headline, detail)
    return Verdict("Jitter", "good", "None", "Under 0.1 mm, in each of eight poses of the run held still.")


def _lint(rig: Rig) -> Verdict:
    if not rig.lint:
        return Verdict("Rig", "note", "No doubts", "The lint found nothing.")
    parts = list(dict.fromkeys(each.part for each in rig.lint))
    return Verdict(
        "Rig", "caution", f"{counted(len(rig.lint), 'doubt')}, listed below", f"Of {some_of(parts)}."
    )


def of(rig: Rig) -> list[Verdict]:
    return [judge(rig) for judge in (_clipping, _tunnelling, _jitter, _lint, _solver)]
