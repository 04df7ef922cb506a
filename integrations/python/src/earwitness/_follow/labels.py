"""Labels the call with its model, voice and prompt, so that calls can be compared by them."""

import hashlib

from earwitness._writer import CallWriter

PROMPT_HASH_CHARACTERS = 8


class Labels:
    """The first value of each label stands. One that was given to `record` outranks it when the log is read."""

    def __init__(self, call: CallWriter) -> None:
        self._call = call
        self._logged: set[str] = set()

    def learn(self, at_ms: float, *, model: object = None, voice: object = None, prompt: object = None) -> None:
        """A framework has its own markers for a setting that was not given, so only text is taken."""
        given = {"model": model, "voice": voice, "prompt": prompt}
        new = {key: text for key, text in given.items() if isinstance(text, str) and text and key not in self._logged}
        if "prompt" in new:
            new["prompt"] = hashlib.sha256(new["prompt"].encode(errors="replace")).hexdigest()[:PROMPT_HASH_CHARACTERS]
        if new:
            self._logged.update(new)
            self._call.event("labels", at_ms=at_ms, labels=new)
