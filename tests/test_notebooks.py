"""Each notebook runs from top to bottom, draws its pictures, and reaches the conclusion that it says."""

import nbclient
import nbformat
import pytest

from support import ROOT, real_trace

CONCLUSIONS = {
    "hair-damping": """
        assert best.k.item() != k and miss.where(rests).min() < 0.01 < abs(hair.measured.natural_hz / 4 - 1)
        assert abs(hair.amplitudes[3].measured.zeta / hair.measured.zeta - 1) > 0.05
    """,
    "limit-cycles": """
        assert offsets[:12] == offsets[12:] and (min(offsets), max(offsets)) == (kick.min_q8, kick.max_q8)
        assert atlas.verdicts[50, 40] == "cycles" and softsim.deadzone(**spring, timing=False)
    """,
    "choosing-parameters": """
        assert run.summary["ponytail"].clamp_share < 0.001 and run.deadzone["ponytail"].rests
        assert run.summary["ponytail"].rms_offset_m == ranked[k, c] > ranked.median()
    """,
    "measured-decay": """
        for name, made_up, wheel in (("natural_hz", 3.2, 2.373), ("zeta", 0.11, 0.0153)):
            low, high = target.intervals[name]
            assert abs(getattr(target, name) - wheel) < 0.001 if TABLE else low < made_up < high
        assert best.miss < 0.03
    """,
}


def execute(name, folder, settings=""):
    """`settings` take effect after the first cell, where a notebook has its own."""
    notebook = nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in code), "a notebook is kept without its outputs"
    code[0].source += settings
    notebook.cells.append(nbformat.v4.new_code_cell(CONCLUSIONS[name]))
    nbclient.NotebookClient(notebook, timeout=300, resources={"metadata": {"path": folder}}).execute()
    for cell in code:
        assert sum("image/png" in each.get("data", {}) for each in cell.outputs) == (".plot(" in cell.source)
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_it_runs_with_no_file_of_the_users(path, tmp_path):
    execute(path.stem, tmp_path)


@pytest.mark.parametrize(
    ("name", "setting", "file"),
    [
        ("choosing-parameters", "RECORDING", "beatsaber_steam.bsor"),
        ("measured-decay", "TABLE", "ringdown_wheel_torsion.csv"),
    ],
)
def test_it_runs_on_real_data(name, setting, file, tmp_path):
    execute(name, tmp_path, f"\n{setting} = {str(real_trace(file))!r}")
