"""Runs a build of softsim_replay, and holds what it prints to the golden results."""

import json
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CORPUS = ROOT / "corpora"
CASES = {path.stem: json.loads(path.read_text()) for path in sorted(CORPUS.glob("golden/*.json"))}
CAUSES = {"the anchor is": "anchor", "the kick is": "kick", "a jump of": "jump", "the motion has": "growth"}


class ReplayError(Exception):
    """The program crashed, or left something out."""


def program_of(build, root=ROOT):
    return root / "build" / build / "tests" / "softsim_replay"


def replays(command, threads, env=None):
    """One dict for each case, kernel and thread count."""
    seen = set()
    words = [*command, CORPUS, *map(str, threads)]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, env=env) as process:
        try:
            for line in map(json.loads, process.stdout):
                seen.add((line["case"], line["kernel"], line["threads"]))
                yield line
        except GeneratorExit:
            process.kill()
            raise
    if process.returncode != 0:
        raise ReplayError(f"{command[-1]} ended with status {process.returncode}")
    kernels = {kernel for _, kernel, _ in seen}
    if len(kernels) < 2 or seen != {(c, k, t) for c in CASES for k in kernels for t in threads}:
        raise ReplayError(f"{command[-1]} did not replay every case on every kernel and thread count")


def refusal_in(message):
    """A refusal's message, in the form of spec 7.1."""
    tick, point, text = re.search(r'tick (\d+), (?:point|node|part) "(.*?)": (.*)', message).groups()
    (cause,) = [cause for start, cause in CAUSES.items() if text.startswith(start)]
    return {"tick": int(tick), "point": point, "cause": cause}


def differences(line):
    """The keys on which a replay departs from its golden case. A key that the replay lacks is one."""
    case, found = CASES[line["case"]], dict(line["result"])
    wanted = {key: value for key, value in case["expected"].items() if not key.endswith("_sha256")}
    if "refused" in found:
        found["refusal"] = refusal_in(found["refused"])
    if refusal := wanted.get("refusal"):
        wanted["swept_fault_tick"] = refusal["tick"]
        found["swept_fault_tick"] = found.get("swept_fault_tick", {}).get(refusal["point"])
    else:
        swept = {f"swept_state_{unit}": wanted.get(f"final_state_{unit}") for unit in ("q8", "m")}
        swept["swept_tip_m"] = wanted.get("final_tip_m")
        swept["swept_center_m"] = wanted.get("final_center_m")
        wanted = {"refusal": None, "events": None, **swept, **wanted}
    wanted["ticks"] = case["ticks"]
    return [key for key, value in wanted.items() if found.get(key) != value]
