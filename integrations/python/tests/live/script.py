"""What is said in the call, and what the scripted services do, in either framework.

Every call has a scripted greeting, a tool that leads to a second state, and a barge-in. A fault strikes the tool, or
an answer that is not its state's first reply.
"""

import asyncio
import enum
import sys

from earwitness._follow.caller import CallerSpeech
from earwitness._follow.reply import Reply
from earwitness._follow.states import States
from live.voices import AGENT_VOICE, speak

GREETING = "Hello, how can I help?"
BOOK = "Please book a cleaning on Tuesday."
# Long enough that the caller still interrupts it when the machine holds the caller up.
BOOKED = (
    "Your cleaning is booked for Tuesday and you will find free parking behind the building near the old library, "
    "where the number nine bus also stops every quarter of an hour from early in the morning until late at night, "
    "and if you come by bicycle there is a covered stand on the left of the front door beside the garden."
)
NOT_BOOKED = (
    "I am sorry, I could not book your cleaning because our calendar is not working at the moment, "
    "so please ring us again this afternoon or write to us and we will find you a time as soon as it is back."
)
ASK_HOURS = "Sorry are you open on Saturday?"
HOURS = "Yes, we are open until noon."
ASK_CARD = "And can I pay by card?"
FAREWELL = "You can, see you then."

CALLER_LINES = [BOOK, ASK_HOURS, ASK_CARD]
ANSWERS = {BOOK: BOOKED, ASK_HOURS: HOURS, ASK_CARD: FAREWELL}
TOOL, TOOL_DESCRIPTION, TOOL_ARGUMENTS = "book_cleaning", "Book a cleaning.", {"day": "Tuesday"}

MODEL, VOICE, PROMPT = "scripted-1", "marin", "You book cleanings."

AGENT_RATE = 24_000
SERVICE_DELAY_S = 0.2
SLOW_S = 5
END_OF_SPEECH_S = 0.4
# For the frameworks' own timeouts, which must not fire because the machine held the process up.
NEVER_S = 600


class Fault(enum.StrEnum):
    NONE = "none"
    TTS_NONE = "tts-none"
    TTS_SILENT = "tts-silent"
    TTS_SLOW = "tts-slow"
    PIPELINE_DROP = "pipeline-drop"
    MODEL_ERROR = "model-error"
    MODEL_EMPTY = "model-empty"
    MODEL_SLOW = "model-slow"
    TOOL_SLOW = "tool-slow"
    TOOL_ERROR = "tool-error"
    TOOL_ERROR_ADMITTED = "tool-error-admitted"
    TOOL_UNKNOWN = "tool-unknown"
    NO_YIELD = "no-yield"
    KILLED = "killed"
    RECORDER_BROKEN = "recorder-broken"


LOSES_THE_REPLY = {Fault.TTS_NONE, Fault.PIPELINE_DROP, Fault.MODEL_ERROR}


def tell_carrier(message):
    """The carrier waits for these messages and not for the clock, so a loaded machine cannot reorder the call."""
    print(message, file=sys.stdout, flush=True)


def break_recorder():
    """As a new version of a framework might, makes the recorder fail at every step."""

    def fail(*_arguments, **_options):
        raise TypeError("the recorder is broken")

    for follower in (Reply, CallerSpeech, States):
        for name, member in list(vars(follower).items()):
            if callable(member) and not name.startswith("_") and name != "offered_to_model":
                setattr(follower, name, fail)


class Services:
    def __init__(self, fault):
        self.fault = fault
        self._lines = iter(CALLER_LINES)
        self._answers = ANSWERS | ({BOOK: NOT_BOOKED} if fault is Fault.TOOL_ERROR_ADMITTED else {})
        self._heard = None
        self._tool_called = False
        if fault is Fault.RECORDER_BROKEN:
            break_recorder()
        for text in [GREETING, *self._answers.values()]:
            speak(text, AGENT_VOICE, AGENT_RATE)

    async def transcribe(self):
        await asyncio.sleep(SERVICE_DELAY_S)
        self._heard = next(self._lines, "")
        return self._heard

    async def generate(self):
        """A tool's name to call it, or the words of an answer."""
        await self._delay(Fault.MODEL_SLOW, self._heard == ASK_HOURS)
        if self.fault is Fault.MODEL_ERROR and self._heard == ASK_HOURS:
            raise RuntimeError("the model is overloaded")
        # This strikes the last answer. After a barge-in on a loaded machine, the agent may be the last to be heard.
        if self.fault is Fault.MODEL_EMPTY and self._heard == ASK_CARD:
            tell_carrier("failed")
            return []
        if not self._tool_called:
            self._tool_called = True
            return "reserve_slot" if self.fault is Fault.TOOL_UNKNOWN else TOOL
        return [word + " " for word in self._answers[self._heard].split()]

    async def book(self):
        await self._delay(Fault.TOOL_SLOW, True)
        if self.fault in (Fault.TOOL_ERROR, Fault.TOOL_ERROR_ADMITTED):
            raise RuntimeError("the calendar is down")
        return {"booking_id": "B17"}

    async def synthesise(self, text):
        struck = text.strip() == HOURS
        await self._delay(Fault.TTS_SLOW, struck)
        pcm = speak(text.strip(), AGENT_VOICE, AGENT_RATE)
        if struck and self.fault is Fault.PIPELINE_DROP:
            tell_carrier("failed")
        if struck and self.fault is Fault.TTS_NONE:
            return b""
        return bytes(len(pcm)) if struck and self.fault is Fault.TTS_SILENT else pcm

    @property
    def drops_audio(self):
        return self.fault is Fault.PIPELINE_DROP and self._heard == ASK_HOURS

    async def _delay(self, slow_fault, struck):
        await asyncio.sleep(SLOW_S if struck and self.fault is slow_fault else SERVICE_DELAY_S)
