"""Writes LICENSE-DEPENDENCIES: the licence texts of the crates in the program, which a built copy must carry."""

import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
IS_NOTICE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)
HEADING = """The earwitness program is built from these Rust crates, some of them on one system only.
The source of each is published under its name and version in the Rust package registry."""

Package = dict[str, Any]


def cargo(*words: str) -> str:
    return subprocess.run(["cargo", *words, "--locked"], cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout.decode()


def dependencies() -> list[Package]:
    """Those that are linked on any system, and not those that only build or test the program."""
    tree = cargo("tree", "--edges=normal,no-proc-macro", "--target=all", "--prefix=none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    packages = json.loads(cargo("metadata", "--format-version=1"))["packages"]
    return [it for it in packages if it["source"] and (it["name"], f"v{it['version']}") in linked]


def texts_of(package: Package) -> set[str]:
    """A crate may hold other people's code, with its licence, in a folder of its own."""
    files = (path for path in Path(package["manifest_path"]).parent.rglob("*") if path.is_file())
    notices = (path for path in files if IS_NOTICE.match(path.name) and path.suffix != ".rs")
    return {path.read_text(encoding="utf-8", errors="replace").strip() for path in notices}


def main() -> None:
    index = []
    crates_by_text = defaultdict(list)
    for package in dependencies():
        name = f"{package['name']} {package['version']}"
        index.append(f"{name}: {package['license']}")
        for text in sorted(texts_of(package)):
            crates_by_text[text].append(name)
    sections = [f"==== {', '.join(crates)} ====\n\n{text}" for text, crates in crates_by_text.items()]
    whole = "\n\n".join([HEADING, "\n".join(index), *sections])
    (ROOT / "LICENSE-DEPENDENCIES").write_text(whole + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
