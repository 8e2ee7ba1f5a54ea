"""The verdicts on a run's particles, tissues and detail levels."""

from collections.abc import Sequence

from softsim._bulk import LevelSummary, ParticleSummary, TissueSummary
from softsim._conservation import Conservation
from softsim._report.tones import Verdict, some_of
from softsim._results import counted

# Those over which a run warns.
MOST_ENERGY_ERROR = 0.01
MOST_OVERLAP_M = 0.001


def _particles(found: ParticleSummary) -> Verdict:
    ledger = found.ledger
    if not ledger.closes:
        when = f"It first fails at tick {ledger.first_imbalance_tick}."
        return Verdict("Particles", "bad", "Their ledger does not close", when)
    detail = (
        f"Momentum balances to {ledger.momentum_error:.0e} of Σ m |v|, and energy to "
        f"{found.energy_error:.1e} of the peak kinetic energy."
    )
    if found.energy_error > MOST_ENERGY_ERROR:
        return Verdict("Particles", "caution", "Their steps are too long to keep energy", detail)
    if found.overlap_m > MOST_OVERLAP_M:
        return Verdict("Particles", "caution", f"They overlap by {1000 * found.overlap_m:,.2f} mm", detail)
    return Verdict("Particles", "good", "Their ledger closes", detail)


def _tissues(found: Sequence[TissueSummary]) -> Verdict:
    if names := [each.name for each in found if not each.balanced]:
        return Verdict("Tissue", "bad", "A ledger does not close", f"Open for {some_of(names)}.")
    detail = f"Momentum balances, and volume is kept within {max(each.volume_error for each in found):.2%}."
    if names := [each.name for each in found if each.inverted_ticks]:
        detail = f"A tetrahedron of {some_of(names)} turns inside out. {detail}"
        return Verdict("Tissue", "bad", "Shaken past what its material models", detail)
    if max(each.peak_offset_m for each in found) < 1e-9:
        return Verdict("Tissue", "unknown", "Not tried", "Nothing shakes it in this run.")
    return Verdict("Tissue", "good", "Its ledger closes", detail)


def _levels(found: LevelSummary) -> Verdict:
    if not found.change_count:
        return Verdict("Levels", "unknown", "Not tried", "No part changed its level.")
    if not found.balanced:
        return Verdict("Levels", "bad", "A change loses momentum", f"By {found.momentum_error:.1e} of it.")
    headline = f"{counted(found.change_count, 'change')}, with pops of up to {1000 * found.pop_m:,.2f} mm"
    detail = "Each carries its momentum over, or hands it to the tracker."
    if found.unclosed_expansions:
        detail += f" A target was out of reach in {counted(found.unclosed_expansions, 'expansion')}."
    return Verdict("Levels", "caution" if found.unclosed_expansions else "note", headline, detail)


def of(found: Conservation) -> list[Verdict]:
    verdicts = [_particles(found.particles)] if found.particles else []
    verdicts += [_tissues(found.tissues)] if found.tissues else []
    return verdicts + ([_levels(found.detail)] if found.detail else [])
