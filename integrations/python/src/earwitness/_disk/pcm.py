"""Converts audio to mono 16-bit samples at the recording's rate, with the standard library alone."""

import sys
from array import array
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal, TypeAlias

Encoding = Literal["pcm16", "mulaw"]
Samples: TypeAlias = "array[int]"

SAMPLE_BYTES = 2
SAMPLE_RATES = range(4_000, 192_001)
MULAW_BIAS = 0x84


def silence(count: int) -> Samples:
    return array("h", bytes(SAMPLE_BYTES * count))


def little_endian_bytes(samples: Samples) -> bytes:
    if sys.byteorder == "big":
        samples = samples[:]
        samples.byteswap()
    return samples.tobytes()


def _mulaw_sample(code: int) -> int:
    """G.711 stores a sign, a 3-bit exponent and a 4-bit mantissa, all inverted."""
    bits = code ^ 0xFF
    exponent, mantissa = (bits >> 4) & 0x07, bits & 0x0F
    magnitude = (((mantissa << 3) + MULAW_BIAS) << exponent) - MULAW_BIAS
    return -magnitude if bits & 0x80 else magnitude


MULAW_SAMPLES = [_mulaw_sample(code) for code in range(256)]


@dataclass(frozen=True)
class Chunk:
    """Audio as the agent handed it over."""

    audio: bytes
    sample_rate: int
    channels: int
    encoding: Encoding

    def __post_init__(self) -> None:
        if self.sample_rate not in SAMPLE_RATES or self.channels < 1 or self.encoding not in ("pcm16", "mulaw"):
            raise ValueError(f"cannot record {self.channels} channels of {self.encoding} at {self.sample_rate} Hz")


class Converter:
    """Converts one party's chunks. It keeps what is left over from each, so a stream may be cut anywhere."""

    def __init__(self, sample_rate: int) -> None:
        self._sample_rate = sample_rate
        self._spare_bytes = b""
        self._resampler: Resampler | None = None

    def convert(self, chunk: Chunk) -> Samples:
        samples = _mix_down(self._decode(chunk), chunk.channels)
        if chunk.sample_rate == self._sample_rate:
            return samples
        if self._resampler is None or self._resampler.from_rate != chunk.sample_rate:
            self._resampler = Resampler(chunk.sample_rate, self._sample_rate)
        return self._resampler.resample(samples)

    def _decode(self, chunk: Chunk) -> Samples:
        audio = self._spare_bytes + chunk.audio
        frame_bytes = chunk.channels * (1 if chunk.encoding == "mulaw" else SAMPLE_BYTES)
        whole = len(audio) - len(audio) % frame_bytes
        audio, self._spare_bytes = audio[:whole], audio[whole:]
        if chunk.encoding == "mulaw":
            return array("h", [MULAW_SAMPLES[code] for code in audio])
        samples = array("h", audio)
        if sys.byteorder == "big":
            samples.byteswap()
        return samples


def _mix_down(samples: Samples, channels: int) -> Samples:
    if channels == 1:
        return samples
    return array("h", [sum(samples[at : at + channels]) // channels for at in range(0, len(samples), channels)])


class Resampler:
    """Makes each output sample the mean of a window of the input.

    Going up, the window is one sample wide, which is linear interpolation. Going down, it is as wide as the step,
    which damps the frequencies that the lower rate cannot hold.
    """

    def __init__(self, from_rate: int, to_rate: int) -> None:
        self.from_rate = from_rate
        self._step = from_rate / to_rate
        self._width = max(self._step, 1.0)
        self._unused = silence(0)
        self._position = 0.0

    def resample(self, samples: Samples) -> Samples:
        source = self._unused + samples
        totals = [0, *accumulate(source)]

        def area_before(position: float) -> float:
            index = int(position)
            return totals[index] + source[index] * (position - index)

        output = silence(0)
        position, step, width = self._position, self._step, self._width
        while position + width < len(source):
            output.append(round((area_before(position + width) - area_before(position)) / width))
            position += step
        used = int(position)
        self._unused, self._position = source[used:], position - used
        return output
