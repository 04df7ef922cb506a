"""Joins the two tracks into `call.wav`, with the caller on the left and the agent on the right."""

from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from earwitness._disk.files import CHANNELS, WavFile
from earwitness._disk.pcm import Chunk, Converter, little_endian_bytes, silence
from earwitness._disk.tracks import AgentTrack, CallerTrack

# The file stays this far behind the call, so that audio which arrives late still finds its place.
WRITE_DELAY_S = 1
# When the caller's audio stalls, the file waits this long for it.
MAX_STALL_S = 4
MAX_UNPLAYED_S = 300


class Action(Enum):
    CALLER_AUDIO = auto()
    AGENT_AUDIO = auto()
    CLEAR = auto()
    PAUSE = auto()
    RESUME = auto()
    END = auto()


@dataclass(frozen=True)
class AudioStep:
    action: Action
    at_ms: float
    chunk: Chunk | None = None


class Recording:
    """The file is made on the first audio, so a call with a log alone has no recording of silence."""

    def __init__(self, path: Path, sample_rate: int) -> None:
        self._path = path
        self._sample_rate = sample_rate
        self._wav: WavFile | None = None
        self._caller, self._caller_converter = CallerTrack(sample_rate), Converter(sample_rate)
        self._agent, self._agent_converter = AgentTrack(sample_rate), Converter(sample_rate)
        self._now = 0

    @property
    def written_ms(self) -> float:
        return self._wav.frames * 1000 / self._sample_rate if self._wav else 0

    def apply(self, step: AudioStep) -> None:
        position = round(step.at_ms * self._sample_rate / 1000)
        self._now = max(self._now, position)
        if step.chunk and self._wav is None:
            self._wav = WavFile(self._path, self._sample_rate)
        # A long gap goes straight to the file, and is never held in memory as silence.
        self._write_until(position - (MAX_STALL_S + WRITE_DELAY_S) * self._sample_rate)
        match step.action:
            case Action.CALLER_AUDIO if step.chunk:
                self._caller.add(self._caller_converter.convert(step.chunk), position)
            case Action.AGENT_AUDIO if step.chunk:
                self._agent.add(self._agent_converter.convert(step.chunk), position)
            case Action.CLEAR:
                self._agent.clear(position)
            case Action.PAUSE:
                self._agent.pause(position)
            case Action.RESUME:
                self._agent.resume(position)
        if self._agent.waiting > MAX_UNPLAYED_S * self._sample_rate:
            raise OverflowError(f"over {MAX_UNPLAYED_S} s of the agent's audio was waiting to play")

    def write_settled(self) -> None:
        """Writes the audio that no later step can change."""
        complete_until = max(self._caller.end, self._now - MAX_STALL_S * self._sample_rate)
        self._write_until(complete_until - WRITE_DELAY_S * self._sample_rate)

    def write_rest(self) -> None:
        self._write_until(self._now)

    def give_up_last_second(self) -> None:
        """Frees space on the disk. Nothing may be written afterwards."""
        if self._wav:
            self._wav.shorten(self._sample_rate)

    def close(self) -> None:
        if self._wav:
            self._wav.close()

    def _write_until(self, position: int) -> None:
        while self._wav and self._wav.frames < position:
            count = min(position - self._wav.frames, self._sample_rate)
            frames = silence(count * CHANNELS)
            frames[0::CHANNELS] = self._caller.take(count)
            frames[1::CHANNELS] = self._agent.take(count)
            self._wav.append(little_endian_bytes(frames))
