#!/usr/bin/env python3
"""Measures the findings on public calls, and rewrites the tables in docs/accuracy.md.

    accuracy.py target/release/earwitness SCRATCH_DIR KIT_DIR

KIT_DIR is the evaluation kit, which has plant-faults, score-claims and two sets of calls. Needs git, ffmpeg and numpy.
Findings with no label are printed as rows for labels.csv.
"""

import json
import re
import statistics
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import labels
from labels import Json
from public_calls import SOURCES, Source, noises

PAGE = Path(__file__).resolve().parent.parent / "docs" / "accuracy.md"
SEEDS = ("1", "2")
SAME_MEDIAN_MS = 400
CODE_OF_FAULT = {
    "muted": "AUDIO_SENT_BUT_SILENT",
    "cut-off": "REPLY_CUT_OFF",
    "choppy": "CHOPPY_AUDIO",
    "wrong-codec": "GARBLED_AUDIO",
    "too-fast": "WRONG_SPEED",
    "too-slow": "WRONG_SPEED",
    "clipped": "DISTORTED_AUDIO",
    "faint": "FAINT_AUDIO",
    "echo": "AGENT_ECHO",
    "talked-over": "AGENT_TALKED_OVER_CALLER",
    "no-yield": "AGENT_DID_NOT_YIELD",
    "lost-channel": "CHANNEL_LOST",
}


@dataclass
class Tally:
    part: int = 0
    whole: int = 0

    def add(self, part: int, whole: int = 1) -> None:
        self.part += part
        self.whole += whole

    def __str__(self) -> str:
        return f"{self.part} of {self.whole}" if self.whole else ""


# By code or source, and whether the calls were held out.
Tallies = defaultdict[tuple[str, bool], Tally]


@dataclass
class Bench:
    binary: str
    scratch: Path
    kit: Path

    def output(self, *words: str | Path) -> str:
        """Exit code 1 only says that a bar was missed, unless nothing was printed."""
        done = subprocess.run([str(word) for word in words], capture_output=True, text=True, check=False)
        if done.returncode > 1 or not done.stdout:
            sys.exit(f"{words}: {done.stderr}")
        return done.stdout

    def reports(self, source: Source) -> list[Json]:
        flags = [] if source.repository else side_flags(source)
        printed = self.output(self.binary, "report", source.folder(self.scratch, self.kit), "--format", "json", *flags)
        return [json.loads(line) for line in printed.splitlines()]

    def plant(self, source: Source, seed: str) -> list[tuple[str, int, int]]:
        """For each kind of change: how often it was judged rightly, and how often it was tried."""
        folder = source.folder(self.scratch, self.kit) / (source.plant_in or "")
        planted = self.scratch / "planted" / f"{source.name}-{seed}"
        flags = ["--seed", seed, *side_flags(source), *(f"--noise={noise}" for noise in noises(self.scratch))]
        printed = self.output(sys.executable, self.kit / "plant-faults", self.binary, planted, folder, *flags)
        rows = re.findall(r"^(\S+) +of +(\d+): \w+ (\d+)", printed, re.MULTILINE)
        return [(kind, int(right), int(tried)) for kind, tried, right in rows]


def side_flags(source: Source) -> list[str]:
    return ["--agent-channel", source.agent_channel] if source.agent_channel else []


def table(header: list[str], rows: list[list[object]]) -> str:
    lines: list[list[object]] = [[*header], *rows]
    first, *others = ("| " + " | ".join(map(str, cells)) + " |" for cells in lines)
    return "\n".join([first, "|---" * len(header) + "|", *others])


def rightly_raised(reports: dict[Source, list[Json]]) -> Tallies:
    tallies: Tallies = defaultdict(Tally)
    calls = [(source, report) for source in reports for report in reports[source]]
    for source, report in calls:
        for finding in (finding for finding in report["summary"]["findings"] if finding["severity"] != "info"):
            is_right = labels.is_right(source.name, report, finding)
            if is_right is None:
                print(f"{source.name},{report['session_id']},{finding['code']},{finding['start_ms']},?")
            tallies[finding["code"], source.is_held_out].add(bool(is_right))
    return tallies


def planted(bench: Bench) -> tuple[Tallies, Tallies, Tallies]:
    """Faults named by code, faults named by source, and harmless changes with no effect by source."""
    by_code: Tallies = defaultdict(Tally)
    faults: Tallies = defaultdict(Tally)
    harmless: Tallies = defaultdict(Tally)
    runs = [(source, seed) for source in SOURCES if source.plant_in for seed in SEEDS]
    noises(bench.scratch)
    with ThreadPoolExecutor(2) as pool:
        for (source, _), kinds in zip(runs, pool.map(lambda run: bench.plant(*run), runs), strict=True):
            for kind, right, tried in kinds:
                (faults if kind in CODE_OF_FAULT else harmless)[source.name, source.is_held_out].add(right, tried)
                if kind in CODE_OF_FAULT:
                    by_code[CODE_OF_FAULT[kind], source.is_held_out].add(right, tried)
    return by_code, faults, harmless


def findings_table(bench: Bench, raised: Tallies, named: Tallies) -> str:
    codes = re.findall(r"^  ([A-Z_]+) ", bench.output(bench.binary, "explain"), re.MULTILINE)
    cells = {code: [tallies[code, held] for tallies in (raised, named) for held in (True, False)] for code in codes}
    measured = [code for code in codes if any(tally.whole for tally in cells[code])]
    header = ["Finding", "Right, held out", "Right, tuned on", "Planted and named, held out", "The same, tuned on"]
    others = ", ".join(f"`{code}`" for code in codes if code not in measured)
    rows: list[list[object]] = [[f"`{code}`", *cells[code]] for code in measured]
    return f"{table(header, rows)}\n\nNeither raised as a warning or an error on these calls, nor planted: {others}."


def sources_table(reports: dict[Source, list[Json]], faults: Tallies, harmless: Tallies) -> str:
    rows: list[list[object]] = []
    for source in SOURCES:
        name = f"{source.name} ({source.repository})" if source.repository else source.name
        key = (source.name, source.is_held_out)
        rows.append([name, len(reports[source]), "No" if source.is_held_out else "Yes", faults[key], harmless[key]])
    rows.append(["All", sum(map(len, reports.values())), "", share(faults), share(harmless)])
    return table(["Source", "Calls", "Tuned on", "Planted faults named", "Harmless changes with no effect"], rows)


def share(tallies: Tallies) -> str:
    total = Tally(sum(tally.part for tally in tallies.values()), sum(tally.whole for tally in tallies.values()))
    return f"{total} ({total.part / total.whole:.0%})"


def beside_livekit(reports: list[Json]) -> str:
    apart_ms = []
    for report in reports:
        items = json.loads(Path(report["sources"]["paths"][0]).read_text())["items"]
        waits_s = [wait_s for item in items if (wait_s := item.get("metrics", {}).get("e2e_latency"))]
        apart_ms.append(
            abs(report["latency"]["first_audible_response"]["median_ms"] - 1000 * statistics.median(waits_s))
        )
    near = Tally(sum(ms <= SAME_MEDIAN_MS for ms in apart_ms), len(apart_ms))
    return f"The median reply is within {SAME_MEDIAN_MS} ms of it in {near}, and at most {max(apart_ms):.0f} ms off."


def claims_table(bench: Bench) -> str:
    printed = bench.output(sys.executable, bench.kit / "score-claims", bench.binary)
    cells: list[object] = [
        f"{part} of {whole} ({rate})" for part, whole, rate in re.findall(r"(\d+)/(\d+) \((\S+),", printed)
    ]
    return table(["Calls with a false alarm", "Deleted writes found", "Failed writes found"], [cells])


def main() -> None:
    binary, scratch, kit = (Path(argument).absolute() for argument in sys.argv[1:])
    bench = Bench(str(binary), scratch, kit)
    reports = {source: bench.reports(source) for source in SOURCES}
    raised, (named, faults, harmless) = rightly_raised(reports), planted(bench)
    parts = {
        "findings": findings_table(bench, raised, named),
        "sources": sources_table(reports, faults, harmless),
        "latency": beside_livekit(reports[SOURCES[0]]),
        "claims": claims_table(bench),
    }
    page = PAGE.read_text()
    for name, text in parts.items():
        before, opening, rest = page.partition(f"<!-- {name} -->\n")
        page = before + opening + text + rest[rest.index("\n<!-- end -->") :]
    PAGE.write_text(page)


if __name__ == "__main__":
    main()
