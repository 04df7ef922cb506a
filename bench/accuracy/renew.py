#!/usr/bin/env python3
"""Measures earwitness on public calls, and rewrites the marked parts of docs/accuracy.md."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import alarms
import bugs
import claims
import mixes
import planted
import wer
from measuring import Bench

PAGE = Path(__file__).resolve().parents[2] / "docs" / "accuracy.md"
Parts = dict[str, Callable[[Bench], str]]
USUAL: Parts = {
    "bugs": bugs.by_group,
    "kinds": bugs.by_kind,
    "alarms": alarms.by_code,
    "waits": alarms.beside_livekit,
    "claims": claims.by_source,
    "mixes": mixes.by_source,
    "planted": planted.by_change,
}
# These need a model, so they are measured only when they are named.
PARTS: Parts = {**USUAL, "judge": bugs.with_judge, "whisper": wer.by_model}


def rewrite(part: str, text: str) -> None:
    before, opening, rest = PAGE.read_text(encoding="utf-8").partition(f"<!-- {part} -->\n")
    _, closing, after = rest.partition("<!-- end -->")
    if not closing:
        sys.exit(f"{PAGE} has no <!-- {part} --> that <!-- end --> closes")
    PAGE.write_text(f"{before}{opening}{text}\n{closing}{after}", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the earwitness program")
    parser.add_argument("scratch", type=Path, help="a folder for the downloads")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; the default is all that need no model")
    arguments = parser.parse_args()
    if unknown := [part for part in arguments.parts if part not in PARTS]:
        parser.error(f"there is no part named {unknown[0]}; the parts are {', '.join(PARTS)}")
    bench = Bench(arguments.program.absolute(), arguments.scratch.absolute())
    for part in arguments.parts or USUAL:
        print(f"Measuring {part}", flush=True)
        rewrite(part, PARTS[part](bench))


if __name__ == "__main__":
    main()
