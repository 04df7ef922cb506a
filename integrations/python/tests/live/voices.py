"""Speech from espeak-ng, and the carrier's codec."""

import functools
import subprocess

import numpy
import soxr

from earwitness._disk.pcm import MULAW_SAMPLES

LINE_RATE = 8_000
AGENT_VOICE, CALLER_VOICE = "en-us+f3", "en-us"
ESPEAK_RATE, WAV_HEADER_BYTES = 22_050, 44
SPEECH_RMS = 300

MULAW = numpy.array(MULAW_SAMPLES, dtype=numpy.int16)
CODES_BY_LEVEL = numpy.argsort(MULAW, kind="stable").astype(numpy.uint8)


@functools.cache
def speak(text, voice, rate):
    wav = subprocess.run(["espeak-ng", "--stdout", "-v", voice, "-a", "70", text], capture_output=True, check=True)
    samples = numpy.trim_zeros(numpy.frombuffer(wav.stdout[WAV_HEADER_BYTES:], dtype=numpy.int16))
    return soxr.resample(samples, ESPEAK_RATE, rate).tobytes()


def is_speech(pcm):
    """An energy detector, because a learned one falls behind on a loaded machine."""
    return numpy.frombuffer(pcm, dtype=numpy.int16).astype(float).std() > SPEECH_RMS


def to_mulaw(pcm):
    levels = numpy.searchsorted(MULAW[CODES_BY_LEVEL], numpy.frombuffer(pcm, dtype=numpy.int16))
    return CODES_BY_LEVEL[levels.clip(max=255)].tobytes()


def from_mulaw(codes):
    return MULAW[numpy.frombuffer(codes, dtype=numpy.uint8)].tobytes()
