"""Does what the manual says: runs its commands for the tools, and its examples in MLIR and Python.

Usage: follow_manual.py ROOT BUILD FOLDER
"""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np

root, build, folder = (Path(name).resolve() for name in sys.argv[1:])
TOOLS = ("sarek-run ", "sarek-compile ", "sarek-opt ", "mlir-opt", "cc ")
# Another test runs the tutorial. The blocks of other pages need Dask, PyTorch or a GPU.
PYTHON_PAGES = ("README.md", "python.md")


def run(page, command, source=None):
    done = subprocess.run(
        command, shell=True, cwd=folder, input=source, text=True, capture_output=True
    )
    assert done.returncode == 0, f"{page.name}: {command}\n{source or ''}{done.stderr}"
    return done.stdout


def follow(page, devices):
    """Gives the number of commands and examples that it ran."""
    text = page.read_text(encoding="utf-8")

    def blocks(language):
        return re.findall(rf"^```{language}\n(.*?)^```$", text, re.M | re.S)

    programs = [block for block in blocks("mlir") if "\n}" in block and "..." not in block]
    for program in programs:
        run(page, "sarek-opt", program)
        if name := re.match(r"// (\w+\.mlir)", program):
            (folder / name[1]).write_text(program)

    lines = "".join(blocks("sh")).replace("\\\n", "").splitlines()
    commands = [line for line in lines if line.startswith(TOOLS)]
    for command in commands:
        device = re.search(r"^sarek-run .*--device (cuda|vulkan)", command)
        if not device or device[1] in devices:
            printed = run(page, command)
            if promised := re.search("# prints (.*)", command):
                assert printed.strip() == promised[1], f"{page.name}: {command}\n{printed}"

    scripts = blocks("python") if page.name in PYTHON_PAGES else []
    if scripts:
        (folder / "page.py").write_text("\n".join(scripts))
        run(page, f"PYTHONPATH=build/python {sys.executable} -B page.py")
    return len(programs) + len(commands) + len(scripts)


folder.mkdir()
(folder / "examples").symlink_to(root / "examples")
(folder / "build").symlink_to(build)
np.save(folder / "x.npy", np.float32([4, 8, 2]))
pages = [root / "README.md", *sorted(root.glob("docs/*.md"))]
devices = run(pages[0], "sarek-run --list-devices")
print(f"followed {sum(follow(page, devices) for page in pages)} commands and examples")
