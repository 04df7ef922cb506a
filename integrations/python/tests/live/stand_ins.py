"""Supplies what the newest frameworks import from packages that `requirements/newest-overrides.txt` holds back."""

import importlib.util
import sys
import types

import numpy
import soxr
from livekit import local_inference


class Resampler:
    def __init__(self, in_rate, out_rate):
        self.in_rate, self.out_rate = in_rate, out_rate
        # The quickest quality holds back only a few samples, as Pipecat expects.
        self._stream = soxr.ResampleStream(in_rate, out_rate, 1, dtype="int16", quality="QQ")

    def process(self, audio, last=False):
        return self._stream.resample_chunk(numpy.frombuffer(audio, dtype=numpy.int16), last=last).tobytes()

    def resample(self, audio):
        return self.process(audio) + self.flush()

    def flush(self):
        rest = self.process(b"", last=True)
        self.reset()
        return rest

    def reset(self):
        self._stream.clear()


def install():
    if importlib.util.find_spec("pipecat_resampler") is None:
        module = sys.modules["pipecat_resampler"] = types.ModuleType("pipecat_resampler")
        module.Resampler = module.StreamResampler = Resampler
    # The thresholds are for a turn detector that these calls do not use.
    vars(local_inference).setdefault("EOT_THRESHOLDS", {})
