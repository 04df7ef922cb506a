"""Places each party's audio on the call's clock. Positions count samples from the start of the call."""

from earwitness._disk.pcm import Samples, silence

# Audio that is this little late is joined to what came before, as a jitter buffer would join it.
CALLER_JITTER_S = 0.12
AGENT_JITTER_S = 0.06


class Track:
    """The part of one channel that is not in the file yet."""

    def __init__(self) -> None:
        self._start = 0
        self._samples = silence(0)

    @property
    def end(self) -> int:
        return self._start + len(self._samples)

    def take(self, count: int) -> Samples:
        """Removes the next `count` samples, with silence where there are none."""
        self._pad_to(self._start + count)
        taken = self._samples[:count]
        del self._samples[:count]
        self._start += count
        return taken

    def _pad_to(self, position: int) -> None:
        self._samples.extend(silence(max(0, position - self.end)))

    def _index(self, position: int) -> int:
        return max(0, position - self._start)


class CallerTrack(Track):
    """Audio that was spoken before it arrived, and so can never lie ahead of the clock."""

    def __init__(self, sample_rate: int) -> None:
        super().__init__()
        self._jitter = round(CALLER_JITTER_S * sample_rate)
        self._last_gap = 0

    def add(self, samples: Samples, arrived: int) -> None:
        start = arrived - len(samples)
        if start - self.end > self._jitter:
            self._last_gap = self.end
            self._pad_to(start)
        self._samples.extend(samples)
        if self.end - arrived > self._jitter:
            self._move_back(self.end - arrived)

    def _move_back(self, count: int) -> None:
        """After a stall the delayed audio comes in a burst, and belongs in the gap that the stall left."""
        gap = self._index(self._last_gap)
        del self._samples[gap : gap + count]


class AgentTrack(Track):
    """Audio that plays after it is sent, and may be sent faster than it plays."""

    def __init__(self, sample_rate: int) -> None:
        super().__init__()
        self._jitter = round(AGENT_JITTER_S * sample_rate)
        self._paused: Samples | None = None

    @property
    def waiting(self) -> int:
        """How many samples are held in memory."""
        return len(self._samples) + len(self._paused or ())

    def add(self, samples: Samples, sent: int) -> None:
        if self._paused is not None:
            self._paused.extend(samples)
            return
        if sent - self.end > self._jitter:
            self._pad_to(sent)
        self._samples.extend(samples)

    def clear(self, position: int) -> None:
        del self._samples[self._index(position) :]
        if self._paused is not None:
            self._paused = silence(0)

    def pause(self, position: int) -> None:
        if self._paused is None:
            unplayed = self._samples[self._index(position) :]
            self.clear(position)
            self._paused = unplayed

    def resume(self, position: int) -> None:
        unplayed, self._paused = self._paused, None
        if unplayed:
            self.add(unplayed, position)
