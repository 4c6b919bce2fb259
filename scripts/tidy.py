#!/usr/bin/env python3
"""Runs clang-tidy on each compile command of the given C files: tidy.py BUILD FILE...

A command that passes leaves a stamp in BUILD/tidy, with a digest of every file that it read. It runs again only when
one of those changes, or its flags, the checks or the version of clang-tidy.
"""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@functools.cache
def digest(path: str) -> str:
    return hashlib.sha1(Path(path).read_bytes()).hexdigest() if os.path.exists(path) else ""


def commands_of(build: Path, sources: list[Path]) -> list[list[str]]:
    """The arguments for clang-tidy. A kernel has a command for each variant; for a file with none it guesses one."""
    entries = json.loads((build / "compile_commands.json").read_text())
    commands = []
    for source in sources:
        own = [shlex.split(entry["command"]) for entry in entries if Path(entry["file"]).resolve() == source]
        commands += [[str(source), "--", *words[1 : words.index("-o")]] for words in own] or [[str(source), "-p", "."]]
    return commands


def passes(build: Path, tool: str, command: list[str]) -> bool:
    stamp = build / "tidy" / hashlib.sha1(repr((tool, command)).encode()).hexdigest()
    if stamp.exists() and all(digest(path) == was for path, was in json.loads(stamp.read_text()).items()):
        return True
    depfile = stamp.with_suffix(".d")
    words = ["clang-tidy", "--quiet", f"--extra-arg=-Wp,-MD,{depfile}", *command]
    process = subprocess.run(words, cwd=build, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    print(re.sub(r"(?m)^\d+ warnings? generated.\n", "", process.stdout), end="", flush=True)
    if process.returncode != 0:
        print(f"clang-tidy failed on {command[0]}", flush=True)
        return False
    read = [str(build / path) for path in shlex.split(depfile.read_text().replace("\\\n", " "))[1:]]
    depfile.write_text(json.dumps({path: digest(path) for path in read}))
    depfile.replace(stamp)
    return True


def main() -> int:
    build, *sources = (Path(word).resolve() for word in sys.argv[1:])
    (build / "tidy").mkdir(exist_ok=True)
    for source in [
        *sources,
        *ROOT.glob("*/*.h"),
        *ROOT.glob("*/*/*.h"),
    ]:  # so that an edit from now on counts as a change
        digest(str(source))
    tool = subprocess.check_output(["clang-tidy", "--version"], text=True) + digest(str(ROOT / ".clang-tidy"))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(functools.partial(passes, build, tool), commands_of(build, sources)))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
