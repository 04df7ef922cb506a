"""The public repositories on which accuracy is measured. They are downloaded, and none is part of this one."""

import csv
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

# The groups of test bots that phone the clinic. docs/accuracy.md says how they differ.
CLINIC = ("unseen", "set aside", "tuned")


@dataclass(frozen=True)
class Source:
    """A row of sources.csv."""

    repository: str
    commit: str
    group: str
    # What to download, as patterns for a sparse checkout with spaces between them. Very large recordings, copies of
    # a call and one call with no transcript are left out.
    files: str
    # What earwitness itself says to pass for these files.
    flags: str

    @property
    def owner(self) -> str:
        return self.repository.split("/")[0]

    def download(self, downloads: Path) -> Path:
        """Returns the folder of its files. They are downloaded again only when the row has changed."""
        folder = downloads / self.repository.replace("/", "+")
        receipt = folder / ".git" / "downloaded"
        if not receipt.exists() or receipt.read_text() != self.commit + self.files:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            for words in (
                ["init", "--quiet"],
                ["remote", "add", "origin", f"https://github.com/{self.repository}"],
                ["sparse-checkout", "set", "--no-cone", *self.files.split()],
                ["fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", self.commit],
                ["checkout", "--quiet", self.commit],
            ):
                if subprocess.run(["git", "-C", folder, *words], check=False).returncode:
                    sys.exit(f"{self.repository} could not be downloaded at {self.commit}: git {words[0]} failed")
            receipt.write_text(self.commit + self.files)
        return folder


def rows(name: str) -> list[dict[str, str]]:
    """The rows of a CSV file beside this script."""
    with Path(__file__).with_name(name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def sources(*groups: str) -> list[Source]:
    return [Source(**row) for row in rows("sources.csv") if row["group"] in groups]
