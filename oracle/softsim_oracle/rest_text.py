"""The result of `rest.search` as text."""

from collections.abc import Iterator, Mapping
from typing import Any

from .wording import count

_MOST_LISTED = 10


def describe(result: Mapping[str, Any]) -> str:
    return "\n".join(_lines(result))


def _lines(result: Mapping[str, Any]) -> Iterator[str]:
    cycles, stuck, time = result["cycles"], result["stuck_offsets_q8"], result["time_to_rest"]
    verdict = "RESTS" if result["rests"] else "DOES NOT REST"
    yield f"{verdict}: {count(len(cycles), 'cycle')}, {count(len(stuck), 'stuck offset')}. Lengths are in Q8."
    for cycle in cycles[:_MOST_LISTED]:
        yield (
            f"  A cycle of {cycle['period_ticks']} ticks from {cycle['min_q8']} to {cycle['max_q8']}, "
            f"through {_start(cycle)}{', hits the clamp' if cycle['hits_clamp'] else ''}"
        )
    if len(cycles) > _MOST_LISTED:
        yield f"  And {len(cycles) - _MOST_LISTED} more, which --json lists"
    if stuck:
        yield f"  Stuck offsets lie from {stuck[0]} to {stuck[-1]}"
    yield f"  States that never rest: {time['restless_states']} of {time['states']}"
    yield f"  Longest time to rest: {count(time['worst_ticks'], 'tick')}, from {_start(time)}"


def _start(entry: Mapping[str, int]) -> str:
    return f"x = {entry['start_offset_q8']}, v = {entry['start_velocity_q8']}"
