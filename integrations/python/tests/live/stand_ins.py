"""Supplies what the newest frameworks import from packages that `requirements/newest-overrides.txt` holds back."""

import importlib.util
import sys
import types

import numpy
import soxr
from livekit import local_inference
from livekit.protocol import agent
from livekit.protocol.agent_pb import agent_session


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
    vars(local_inference).setdefault("EOT_THRESHOLDS", {"en": 0.5})
    # Nor do they run as a worker's job, or detect answering machines.
    vars(agent).setdefault("JobJoinTiming", types.SimpleNamespace)
    for category in ("AMD_MACHINE_SCREENING", "AMD_WAIT"):
        if not hasattr(agent_session.AmdCategory, category):
            setattr(agent_session.AmdCategory, category, agent_session.AmdCategory.AMD_UNCERTAIN)
