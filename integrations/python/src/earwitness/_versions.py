"""The oldest release of each framework that the recorders can follow."""

import re
from importlib import metadata

from earwitness._guard import CannotFollow

OLDEST = {"pipecat-ai": "1.12.0", "livekit-agents": "1.8.0"}


def require_supported(package: str) -> None:
    """There is no newest: a later release is followed until a hook turns out to be missing."""
    try:
        installed = metadata.version(package)
    except metadata.PackageNotFoundError:
        # A copy that was not installed as a package has no version to read, and may well work.
        return
    if _numbers(installed) < _numbers(OLDEST[package]):
        raise CannotFollow(f"{package} {installed} is too old to record: upgrade to {OLDEST[package]} or later")


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
