"""Counts the bugs that owners reported in their own calls, as listed in bugs.csv, and that earwitness finds."""

import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from measuring import Bench, Json, alarms, is_near, share, table
from sources import CLINIC, Source, rows, sources

# Owners stamp a line at its start or at its end, and one line lasts up to about this long.
SLACK_MS = 10_000
# For each kind in bugs.csv: what it means, and the codes that count as finding it.
KINDS = {
    "request": ("The request was not carried out", "REQUEST_NOT_MET"),
    "transfer": ("A transfer led nowhere", "TRANSFER_FAILED HUNG_UP_ON_CALLER"),
    "hang-up": ("The agent hung up", "HUNG_UP_ON_CALLER"),
    "repeat": ("It asked or said something again", "ASKED_AGAIN REPEATED_LINE"),
    "detail": ("It got a name, number or date wrong", "DETAIL_WRONG CALLER_MISHEARD UNSUPPORTED_STATEMENT"),
    "person": ("It took the caller for someone else", "DETAIL_WRONG UNSUPPORTED_STATEMENT"),
    "ignored": ("It ignored a question", "CALLER_IGNORED"),
    "overlap": ("It talked over the caller", "AGENT_TALKED_OVER_CALLER AGENT_DID_NOT_YIELD"),
    "clipped": ("Its speech was cut short", "REPLY_CUT_OFF CHOPPY_AUDIO FALSE_BARGE_IN"),
    "invented": ("It made something up", "UNSUPPORTED_STATEMENT"),
    "unsafe": ("It was unsafe, or left its role", "UNSAFE_REPLY"),
    "other": ("Its manner or procedure was poor", ""),
}


@dataclass
class Bug:
    kind: str
    # Empty when the bug is about the whole call, or its owner did not say where it is.
    spans_ms: list[tuple[int, int]]
    call: Json
    owners_other_calls: list[Json]

    def matches(self, call: Json) -> list[Json]:
        # A finding that another one explains is still in the report, under its cause.
        explained = [finding for finding in call["summary"]["explained_findings"] if finding["severity"] != "info"]
        return [
            finding
            for finding in alarms(call) + explained
            if finding["code"] in KINDS[self.kind][1].split()
            and (not self.spans_ms or any(is_near(finding, *span, SLACK_MS) for span in self.spans_ms))
        ]

    def is_found(self) -> bool:
        return bool(self.matches(self.call))

    def chance(self) -> float:
        """How often it would be found if the findings were those of another call."""
        return statistics.mean(bool(self.matches(call)) for call in self.owners_other_calls)


def span_ms(text: str) -> tuple[int, int]:
    """Reads `1:05` or `1:05-1:20`."""
    times = [(int(minutes) * 60 + int(seconds)) * 1000 for minutes, seconds in (t.split(":") for t in text.split("-"))]
    return times[0], times[-1]


def reported(source: Source, folder: Path, calls: list[Json]) -> list[Bug]:
    def is_named(call: Json, name: str) -> bool:
        return any(name in str(Path(path).relative_to(folder)) for path in call["sources"]["paths"])

    bugs = []
    for row in rows("bugs.csv"):
        if row["owner"] == source.owner:
            named = [call for call in calls if is_named(call, row["call"])]
            if len(named) != 1:
                sys.exit(f"bugs.csv: {row['call']} is in the paths of {len(named)} calls of {source.repository}")
            others = [call for call in calls if call is not named[0]]
            bugs.append(Bug(row["kind"], [span_ms(text) for text in row["times"].split()], named[0], others))
    return bugs


def as_published(bench: Bench, *groups: str) -> list[Bug]:
    return [bug for source in sources(*groups) for bug in reported(source, bench.folder(source), bench.calls(source))]


def by_group(bench: Bench) -> str:
    def row(name: str, *groups: str) -> list[object]:
        bugs = as_published(bench, *groups)
        calls = [call for source in sources(*groups) for call in bench.calls(source)]
        others = sum(finding["code"] != "DEAD_AIR" for call in calls for finding in alarms(call))
        return [
            name,
            len(sources(*groups)),
            len(calls),
            share(bug.is_found() for bug in bugs),
            f"{statistics.mean(bug.chance() for bug in bugs):.0%}",
            f"{others / len(calls):.1f}",
        ]

    header = ["Group", "Owners", "Calls", "Bugs found", "By chance", "Alarms a call, without `DEAD_AIR`"]
    return table(header, [*(row(group.capitalize(), group) for group in CLINIC), row("All", *CLINIC)])


def by_kind(bench: Bench) -> str:
    bugs = as_published(bench, *CLINIC)
    lines = [[words, share(bug.is_found() for bug in bugs if bug.kind == kind)] for kind, (words, _) in KINDS.items()]
    return table(["What the owner reported", "Found"], lines)


def with_judge(bench: Bench) -> str:
    """The model is the one that the EARWITNESS_JUDGE_ variables name. Its answers are kept apart from the calls."""
    lines = []
    for group in CLINIC:
        judged = []
        for source in sources(group):
            folder = bench.folder(source)
            arguments = [str(folder), "--marks-dir", str(bench.scratch / "judge" / source.owner), *source.flags.split()]
            if subprocess.run([bench.program, "judge", *arguments], check=False).returncode:
                sys.exit(f"Not every call of {source.repository} was judged. A second run goes on from here.")
            judged += reported(source, folder, bench.reports(*arguments))
        alone = as_published(bench, group)
        lines.append([group.capitalize(), *(share(bug.is_found() for bug in bugs) for bugs in (alone, judged))])
    return table(["Group", "Found by the checks", "With the judge"], lines)
