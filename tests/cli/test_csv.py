"""CSV recordings, as people name their columns and save their files."""

import re

import numpy as np
import pytest

import softsim
from recordings import lines
from support import GAIT, dataset, refusal, report, same_bits

CLEAN = "".join(GAIT.read_text().splitlines(keepends=True)[:40])
HEADER, BODY = CLEAN.split("\n", 1)
SMALL = "time,head_pos_x,head_pos_y,head_pos_z\n0,0,1.5,0\n0.1,0,1.6,0\n0.2,0,1.7,0\n"


def saved(tmp_path, content):
    path = tmp_path / "take.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def info(tmp_path, content, *flags):
    return report("trace", "info", saved(tmp_path, content), *flags)


def each_line(change, text=CLEAN):
    return "".join(change(line) + "\n" for line in text.splitlines())


DIALECTS = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-be"),
    "windows-1252": ("Aufnahme für Jürgen\n" + CLEAN).encode("cp1252"),
    "semicolons and decimal commas": "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": each_line(lambda line: "  " + line.replace(",", "   ") + " "),
    "padded": CLEAN.replace(",", " , "),
    "quoted": each_line(lambda line: '"' + line.replace(",", '","') + '"'),
    "notes": "note," + HEADER + "\n" + each_line(lambda line: '"a, ""b""\nc",' + line, BODY),
    "titles and comments": 'Take 3 of 12",,\n\n' + HEADER + "\n# calibrated\n" + BODY + "// end\n",
    "numpy header": "# " + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "trailing separators": each_line(lambda line: line + ","),
    "upper case": CLEAN.upper(),
    "no last line end": CLEAN.rstrip(),
    "cut-off last line": CLEAN + "1.2,0.01,1.6",
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_file_as_people_save_it_gives_the_clean_files_run(dialect, tmp_path):
    clean, other = (
        report("run", "body", "--trace", saved(tmp_path, text)) for text in (CLEAN, DIALECTS[dialect])
    )
    assert (other["ticks"], other["final_hash"]) == (clean["ticks"], clean["final_hash"])
    assert any("line 41 is cut off" in line for line in other["warnings"]) == (dialect == "cut-off last line")


@pytest.mark.parametrize(
    ("position", "rotation", "name"),
    [
        ("head_pos_{}", "head_rot_{}", "head"),
        ("HeadPos{}", "HeadOrientation{}", "head"),
        ("hmd_pos_{}", "hmd_rot_{}", "head"),
        ("LeftTouchPos{}", "LeftTouchOrientation{}", "left_hand"),
        ("right_controller_pos_{}", "right_controller_rot_{}", "right_hand"),
        ("Pelvis.Position.{} (m)", "Pelvis.Rotation.{}", "hips"),
        ("head_{}", "head_q{}", "head"),
        ("{}", "q{}", "root"),
        ("Alex's hat pos {}", "Alex's hat quat {}", "Alex's hat"),
        ("Tail Tip pos {}", "Tail Tip quat {}", "Tail Tip"),
    ],
)
def test_columns_are_found_by_name_in_any_order(position, rotation, name, tmp_path):
    header = [*map(rotation.format, "WXYZ"), "vel_x", *map(position.format, "ZXY"), "time"]
    trace = saved(tmp_path, ",".join(header) + "\n0.8,0,0.6,0,9,3,1,2,0\n0.8,0,0.6,0,9,3,1,2,0.5\n")
    assert list(report("trace", "info", trace)["trackers"]) == [name]
    run = softsim.run("body", trace)
    assert run["input/position_m"][0, 0].tolist() == [1, 2, 3]
    assert run["input/rotation"][0, 0] == pytest.approx([0, 0.6, 0, 0.8])


def with_times(name, step):
    return f"{name},x,y,z\n" + "".join(f"{1000 * step + row * step},0,0,{row / 100}\n" for row in range(31))


@pytest.mark.parametrize(
    ("name", "step", "flags", "said"),
    [
        ("time_s", 0.01, [], None),
        ("Time (ms)", 10, [], None),
        ("delta_time_ms", 10, [], None),
        ("timestamp_ns", 10**7, [], None),
        ("t", 10**4, ["--time-unit", "us"], None),
        ("uptime", 0.01, [], "in seconds"),
        ("timestamp", 10, [], "in milliseconds"),
        ("timestamps", 10, [], "in milliseconds"),
    ],
)
def test_the_unit_of_time_is_read_given_or_inferred_aloud(name, step, flags, said, tmp_path):
    result = info(tmp_path, with_times(name, step), *flags)
    assert result["duration_s"] == pytest.approx(0.3)
    notes = [line for line in result["assumptions"] + result["warnings"] if "--time-unit" in line]
    assert [said in line for line in notes] == ([True] if said else [])


def test_a_unit_in_the_column_names_is_used_and_defended(tmp_path):
    content = re.sub(r"(pos_.)", r"\1_cm", SMALL)
    assert info(tmp_path, content)["trackers"]["head"]["first_m"] == [0, 0.015, 0]
    assert "the file says cm, but --units says mm" in refusal(
        "trace", "info", saved(tmp_path, content), "--units", "mm"
    )


def test_centimetres_are_not_taken_for_metres_in_silence(tmp_path):
    both = "time,hmd_x,hmd_y,hmd_z,lh_x,lh_y,lh_z\n0,0,170,0,-20,120,-30\n0.1,0,171,0,-20,120,-31\n"
    assert "centimetres" in info(tmp_path, both)["assumptions"][1]
    assert info(tmp_path, both, "--units", "cm")["warnings"] == []
    assert "check --units" in info(tmp_path, both, "--units", "mm")["warnings"][0]
    assert (
        "check --units" in info(tmp_path, SMALL.replace(",1.", ",17.").replace("head", "hips"))["warnings"][0]
    )


def test_a_unit_in_one_trackers_columns_holds_for_it_alone(tmp_path):
    header = "time,head_x,head_y,head_z,pouch_pos_x_cm,pouch_pos_y_cm,pouch_pos_z_cm,pupil_pos_x_mm\n"
    content = header + "0,0,1.5,0,0,50,0,3\n0.1,0,1.6,0,0,51,0,3\n"
    for flags, head_m in ([], 1.5), (["--units", "in"], 0.0381):
        trackers = info(tmp_path, content, *flags)["trackers"]
        assert [tracker["first_m"][1] for tracker in trackers.values()] == pytest.approx([head_m, 0.5])


def test_three_rotation_columns_are_not_taken_for_a_quaternion(tmp_path):
    result = info(tmp_path, "time,x,y,z,rot_x,rot_y,rot_z\n0,0,0,0,0,90,0\n0.1,0,0,0.1,0,91,0\n")
    assert not result["trackers"]["root"]["has_rotation"]
    assert "not a quaternion" in result["warnings"][0]


@pytest.mark.parametrize("quaternion", ["0,0,0,0", ",,,"])
def test_a_tracker_that_never_has_a_quaternion_keeps_its_positions(quaternion, tmp_path):
    result = info(tmp_path, f"time,x,y,z,qx,qy,qz,qw\n0,0,1,0,{quaternion}\n0.1,0,1.1,0,{quaternion}\n")
    assert (result["trackers"]["root"]["samples"], result["trackers"]["root"]["has_rotation"]) == (2, False)


def test_a_decimal_of_any_length_is_the_nearest_real(tmp_path):
    random = np.random.default_rng(0)
    sizes = random.choice([-1, 1], 30000) * 10 ** random.uniform(-9, 10.5, 30000)
    cells = [f"{size:.{random.integers(26)}{random.choice(list('ffffe'))}}" for size in sizes]
    rows = [[64 * row, *cells[3 * row : 3 * row + 3]] for row in range(10000)]
    trace = softsim.Trace(saved(tmp_path, "time_s,x,y,z\n" + lines(rows)), units="m")
    path = softsim.trace.convert(trace, tmp_path / "take.h5")
    assert same_bits(dataset(path, "samples/position_m").ravel(), list(map(float, cells)))


def test_a_time_cut_off_in_the_last_cell_is_not_a_step_backwards(tmp_path):
    result = info(tmp_path, "x,y,z,time\n0,0,0,10.1\n0,0,0.1,10.2\n0,0,0.2,1")
    assert result["frames"] == 2
    assert "line 4 is cut off" in result["warnings"][0]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "the file is empty"),
        (" \n\n", "the file is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a recording"),
        (b"\x89HDF\r\n\x1a\n", "the HDF5 file is truncated"),
        ('{"points": []}', "no header line"),
        (SMALL.split("\n")[0], "has 0 frames"),
        (SMALL.replace("1.6", "NaN"), 'line 3, column "head_pos_y": "NaN" is not a finite number'),
        (SMALL.replace("1.6", "1e999"), "not a finite number"),
        (SMALL.replace("1.6", "1e200"), "line 3: a value of head is too large"),
        (SMALL.replace("0.1", "#DIV/0!"), 'line 3, column "time"'),
        (SMALL.replace("0.1", ""), "the time is missing"),
        (SMALL.replace("0.1", "0.3"), 'line 4, column "time": time runs backwards'),
        (SMALL.replace("0.1,0", "0.1"), "line 3: the row has 3 cells where the header has 4"),
        (SMALL.replace("1.6", "1,6"), "line 3: the row has 5 cells"),
        (SMALL.replace("1.6", '"1,600"'), '"1,600" may hold a decimal mark or a thousands separator'),
        (SMALL.replace("time", "frame"), "no column holds the time"),
        (SMALL.replace("head_pos_z", "other"), "no column for the z"),
        ("time,x,y,z,PosX\n0,0,0,0,0\n0.1,0,0,0,0\n", "mean the same"),
        (SMALL.replace("0.1", "0").replace("0.2", "0"), "every frame has the same time"),
        (re.sub(r"1\.\d", "", SMALL), "no tracker has a valid sample"),
        (SMALL.replace("pos_z", "pos_z_cm"), "do not all name the same unit"),
        ("time,device_id,x,y,z\n0,hmd,0,1,0\n0,left,0,0,0\n", "has 1 frame"),
        ("time,x,y,z,qx,qy,qz,qw\n0,0,0,0,0,90,0,1\n0.1,0,0,0,0,91,0,1\n", "not quaternions"),
        ("Frame,Time,X,Y,Z,X,Y,Z\n", '"X" and "X" mean the same'),
        (with_times("timestamp", 11000), "--time-unit"),
        (with_times("t", 1), "--time-unit"),
        (
            "time_s,x,y,z\n" + "".join(f"{row // 3 / 100},0,0,{row / 900}\n" for row in range(90)),
            "too coarse",
        ),
    ],
    ids=lambda value: "" if isinstance(value, bytes) or "\n" in value else value,
)
def test_a_bad_table_is_refused_with_its_place(content, words, tmp_path):
    message = refusal("run", "body", "--trace", saved(tmp_path, content), "-o", tmp_path / "run.h5")
    assert "take.csv" in message
    assert words in message
    assert [path.name for path in tmp_path.iterdir()] == ["take.csv"]
