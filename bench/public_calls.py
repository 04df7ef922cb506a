"""The public calls on which accuracy is measured. They are downloaded, and none is part of this repository."""

import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Source:
    name: str
    # The GitHub repository, and the commit that was labelled. Neither for a folder of the evaluation kit.
    repository: str = ""
    commit: str = ""
    is_held_out: bool = False
    # The folder in which faults are planted, if any. A home-made transcript is left out, as it proves no silence.
    plant_in: str | None = None
    # For recordings that are judged without words.
    agent_channel: str | None = None

    def folder(self, downloads: Path, kit: Path) -> Path:
        if not self.repository:
            return kit / "real" / self.name
        return downloaded(self.repository, self.commit, downloads / self.name)


SOURCES = [
    Source("hotel", "sushree-n/Omni-Hotels-AI-Agent", "ab2df1e4b4f769cbbc1d3f8ea4a6ff1b630bbd2a", plant_in="sessions"),
    Source("harper", plant_in="."),
    Source("phone-calls", plant_in=".", agent_channel="left"),
    Source("clinic-1", "hardik5520/pgai-voice-qa", "46b143d6c5bb0cf4788d945518da084b6f84230c"),
    Source("clinic-2", "Susmithay08/PrettyGoodAI", "856b4df8fdc55b03cf68bcff1a2d9b504999adb5"),
    Source("clinic-3", "vincivv/Pretty-Good-Ai-Challenge", "d6d47b374dea7eb6c4989c4adc3c90506f26b206"),
    Source("clinic-4", "Axionis47/pgai-voice-tester", "1c4c0697b70bf56af8ab4b1f33f8e82657249f7e"),
    Source("clinic-5", "sara-kaz/pgai-voice-challenge", "50f427687af10a305f9fb0ddbf7064cc633ab0e4"),
    Source(
        "clinic-6",
        "Sonawane07/pretty-good-ai-voice-bot",
        "bb85609e7cb2bd93c1dda1e4b78a448bc8b47ed2",
        is_held_out=True,
        plant_in="data/recordings",
        agent_channel="left",
    ),
    Source(
        "clinic-7",
        "Bharath26214/Pretty-Good-AI--AI-Engineer",
        "13ccf19e4bee935e81e6d47935ff33fdbb45abae",
        is_held_out=True,
        plant_in="recordings",
        agent_channel="left",
    ),
    Source(
        "clinic-8",
        "larryliao28/Pretty-Good-AI-Challenge-Voice-Bot",
        "5271c016ca84f375ac25339a869ed1137b5c8d89",
        is_held_out=True,
    ),
    Source(
        "clinic-9",
        "francktshibala/pretty-good-ai-voice-bot-challenge",
        "0caca7fcaa9b143163e4de9149f990280b68bd0f",
        is_held_out=True,
    ),
]


def noises(downloads: Path) -> list[Path]:
    folder = downloaded("ServiceNow/eva", "997ae977d942f67d67e9a778c93f5a27258cf7b9", downloads / "eva")
    return [folder / "assets" / "noise" / name for name in ("baby_crying.wav", "background_music.wav")]


def downloaded(repository: str, commit: str, folder: Path) -> Path:
    if not folder.exists():
        unfinished = folder.with_suffix(".part")
        unfinished.mkdir(parents=True, exist_ok=True)
        fetch = ["fetch", "--quiet", "--depth=1", f"https://github.com/{repository}", commit]
        for words in (["init", "--quiet"], fetch, ["checkout", "--quiet", commit]):
            subprocess.run(["git", "-C", str(unfinished), *words], check=True)
        unfinished.rename(folder)
    return folder
