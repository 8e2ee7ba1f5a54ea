"""Scenes of particles, tissues and detail levels, for several files of tests."""

import numpy as np

SMALL_TISSUE = {"name": "pad", "cells": [2, 2, 1], "offset_m": [0, 0.2, -0.1]}
BRAID = {"name": "braid", "offset_m": [0.12, 0, 0], "bones_m": [[0, -0.08, 0]] * 3, "radius_m": 0.01}
MATCHED = {"frequency_hz": 3, "zeta": 0.3}


def cloud(name="cloud", count=16, mass_kg=1 / 16, radius_m=1, **others):
    return {"name": name, "mass_kg": mass_kg, "cloud": {"count": count, "radius_m": radius_m} | others}


def attracting(*groups, **others):
    return {"particles": {"groups": list(groups), "attraction_n_m2_kg2": 1, "softening_m": 0.1} | others}


def ball(height_m=1.0, **others):
    """It falls on a floor."""
    group = {"name": "ball", "mass_kg": 2, "position_m": [0, height_m + 0.1, 0], "radius_m": 0.1}
    floor = {"name": "floor", "shape": "plane"}
    return {"particles": {"groups": [group], "walls": [floor], "gravity_m_s2": [0, -10, 0]} | others}


def events(*pairs, **part):
    return [{"tick": tick, "level": level} | part for tick, level in pairs]


def everything():
    """Each kind of part, through changes of level, with impacts."""
    return {
        "points": [{"name": "dot", "k": 200, "c": 60}],
        "chains": [BRAID | MATCHED],
        "tissues": [SMALL_TISSUE | {"substeps_per_s": 360}],
        "particles": {
            "groups": [cloud("swarm", 7, 0.5, 0.3, center_m=[3, 9, 0]), *ball(0.2)["particles"]["groups"]],
            "walls": ball()["particles"]["walls"],
            "gravity_m_s2": [0, -2, 0],
            "attraction_n_m2_kg2": 0.05,
        },
        "detail": {
            "events": events((10, "coarse"), (50, "collapsed"), (70, "fine"), part="swarm")
            + events((20, "reduced"), (40, "spring"), (60, "rigid"))
            + events((80, "fine"))
        },
    }


def shaken(seconds=3.0, frequencies_hz=(1.3, 2.9, 2.1), size_m=0.01):
    """A trace that starts from rest."""
    time_s = np.arange(round(120 * seconds) + 1) / 120
    return {"time_s": time_s, "root": size_m * (1 - np.cos(2 * np.pi * np.outer(time_s, frequencies_hz)))}
