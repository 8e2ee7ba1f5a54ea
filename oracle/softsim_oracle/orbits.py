"""Where repeating a map of 0..n-1 leads. The map is a table, and n is under 2^29.

Both functions double their stride each round, so a long path costs only its logarithm.
"""

import numpy as np

from .axis import Flags, Integers

NEVER = -1


def follow(following: Integers, goal: int) -> tuple[Flags, Integers]:
    """For each element, whether it recurs, and its steps to the fixed element `goal`, or NEVER."""
    ahead = following
    steps = np.ones(len(following), np.int32)  # Of those to `ahead`, the ones not taken from the goal.
    steps[goal] = 0
    reachable = len(following)
    while True:
        reached = np.zeros(len(following), np.bool_)
        reached[ahead] = True
        before, reachable = reachable, int(np.count_nonzero(reached))
        if reachable == before:  # The map permutes what is left, so every path has met its ending.
            steps[ahead != goal] = NEVER
            return reached, steps
        steps += steps[ahead]
        ahead = ahead[ahead]


def restrict(following: Integers, members: Integers) -> Integers:
    """The map on `members`, which it does not leave, with each renamed by its place among them."""
    place = np.empty(len(following), np.int32)
    place[members] = np.arange(len(members), dtype=np.int32)
    return place[following[members]]


def greatest_on_cycle(permutation: Integers) -> Integers:
    """For each element of a permutation, the greatest element of its cycle."""
    ahead = permutation
    greatest = np.arange(len(permutation), dtype=np.int32)
    while not np.array_equal(greatest, greatest[permutation]):
        np.maximum(greatest, greatest[ahead], out=greatest)
        ahead = ahead[ahead]
    return greatest
