"""Usage: follow.py PAGE cpu|gpu

Follows the tutorial in the working folder. A code block whose first line is a file's name in a
comment writes that file, or edits it if it is a diff. A console block's commands are run, and must
print what the page shows, but for measurements, spacing and the lines that "..." stands for.
"""

import re
import subprocess
import sys
from pathlib import Path

BLOCK = re.compile(r"^(<!-- needs a GPU -->\n)?```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def apply_diff(path: Path, lines: list[str]) -> None:
    text = path.read_text()
    for hunk in "".join(lines).split("@@\n"):
        before, after = (
            "".join(line[1:] for line in hunk.splitlines(keepends=True) if line[0] != other)
            for other in "+-"
        )
        if text.count(before) != 1:
            sys.exit(f"{path} does not have this just once:\n{before}")
        text = text.replace(before, after)
    path.write_text(text)


def outline(text: str) -> str:
    return re.sub(r"\d+\.\d+( ?[mu]?s\b)?", "#", re.sub(" +", " ", text))


def run(command: str, shown: str) -> None:
    done = subprocess.run(
        ["bash", "-ec", command],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    print(f"$ {command.splitlines()[-1]}\n{done.stdout}", end="", flush=True)
    pattern = r"(.*\n)*".join(re.escape(part) for part in outline(shown).split("...\n"))
    if done.returncode or not re.fullmatch(pattern, outline(done.stdout)):
        sys.exit(f"It ended with status {done.returncode}, and the page shows:\n{shown}")


def follow(page: str, has_gpu: bool) -> None:
    exports = ""
    for needs_gpu, kind, body in BLOCK.findall(page):
        name, *lines = body.splitlines(keepends=True)
        if kind == "diff":
            apply_diff(Path(name.split()[1]), lines)
        elif kind != "console":
            Path(name.split()[1]).write_text(body)
        elif has_gpu or not needs_gpu:
            for step in ("\n" + body).split("\n$ ")[1:]:
                command, _, shown = step.partition("\n")
                run(exports + command, shown.rstrip("\n") + "\n" if shown else "")
                exports += command + "\n" if command.startswith("export ") else ""


follow(Path(sys.argv[1]).read_text(), sys.argv[2] == "gpu")
