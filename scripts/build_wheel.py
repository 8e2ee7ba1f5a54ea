"""Builds a wheel that carries its shared libraries. `make wheel` runs it."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from wheel_notices import write_notices

ROOT = Path(__file__).resolve().parent.parent


def tool(*arguments: str | Path, **environment: str) -> None:
    """Runs a module of this environment, which also holds patchelf. Its chatter is shown only if it fails."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        [sys.executable, "-m", *map(str, arguments)],
        env={**os.environ, "PATH": path, **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if done.returncode != 0:
        sys.exit(f"{done.stdout}error: {arguments[0]} failed.")


def only(folder: Path, pattern: str = "*") -> Path:
    (path,) = folder.glob(pattern)
    return path


def replace_launcher(content: Path) -> None:
    """auditwheel's own fails after `pip install --user`, and where the environment's path has a space."""
    only(content, "*.data/scripts/softsim").unlink()
    shutil.copyfile(ROOT / "scripts" / "wheel_launcher.py", content / "_softsim_launcher.py")
    entries = only(content, "*.dist-info/entry_points.txt")
    heading = "[console_scripts]\n"
    entries.write_text(entries.read_text().replace(heading, heading + "softsim = _softsim_launcher:main\n"))


def build(work: Path) -> Path:
    # The flags are those of `make`, so that ccache already has every object.
    tool(
        *("pip", "wheel", ROOT, "--no-deps", "--no-build-isolation", "--wheel-dir", work / "plain"),
        "--config-settings=build-dir=build/wheel",
        CXXFLAGS=os.environ.get("CXXFLAGS", "") + " -Werror",
    )
    tool("auditwheel", "repair", only(work / "plain"), "--wheel-dir", work / "repaired")

    tool("wheel", "unpack", only(work / "repaired"), "--dest", work / "unpacked")
    content = only(work / "unpacked")
    write_notices(content / "softsim.libs", only(content, "*.dist-info") / "licenses")
    replace_launcher(content)
    tool("wheel", "pack", content, "--dest-dir", work)
    return only(work, "*.whl")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to put the wheel")
    folder = parser.parse_args().folder
    if shutil.which("dpkg-query") is None:
        sys.exit("error: the libraries' notices come from dpkg. Build the wheel on Debian, or pip install .")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as work:
        built = build(Path(work))
        wheel = folder / built.name
        shutil.move(built, wheel)
    print(f"Wrote {wheel}, {wheel.stat().st_size / 1e6:.1f} MB.")


if __name__ == "__main__":
    main()
