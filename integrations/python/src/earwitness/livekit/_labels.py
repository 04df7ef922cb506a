"""Reads an agent's model, voice and prompt."""

from livekit.agents import Agent, llm

from earwitness._follow.labels import Labels

# What a plugin answers when it does not name its model.
UNNAMED_MODEL = "unknown"
VOICE_NAMES = ("voice", "voice_id", "voice_name", "speaker")


def learn_labels(labels: Labels, agent: Agent, model: object, synthesiser: object, at_ms: float) -> None:
    name = getattr(model, "model", None)
    model_speaks = isinstance(model, llm.RealtimeModel) and model.capabilities.audio_output
    # Instructions may have a part that applies only to spoken turns.
    prompt = str(agent.instructions) + (getattr(agent.instructions, "audio", None) or "")
    voice = _voice(model if model_speaks else synthesiser)
    labels.learn(at_ms, model=None if name == UNNAMED_MODEL else name, voice=voice, prompt=prompt)


def _voice(service: object) -> str | None:
    """LiveKit has no public name for a voice. Most plugins keep it in `_opts`, and the others go unlabelled."""
    holders = (service, getattr(service, "_opts", None))
    voices = (getattr(holder, name, None) for holder in holders for name in VOICE_NAMES)
    return next((voice for voice in voices if isinstance(voice, str)), None)
