"""Logs tool calls and their results."""

import ast
import contextlib
import json
from collections.abc import Sequence

from livekit.agents import llm
from livekit.agents.voice import events

from earwitness._follow.states import States, Tool
from earwitness._guard import never_raises
from earwitness._lines import MAX_VALUE_CHARACTERS
from earwitness._writer import CallWriter
from earwitness.livekit._replies import Replies

# A tool that is done has no status here: the reader of the log tells an error from the result itself.
# One that was cancelled was stopped part of the way, and may have done its work.
STATUS = {"error": "error", "cancelled": "unknown"}


def declarations(tools: Sequence[llm.Tool | llm.Toolset]) -> list[Tool]:
    functions = llm.ToolContext(list(tools)).function_tools
    return [Tool(name=name, description=_description(tool.info)) for name, tool in functions.items()]


def _description(info: object) -> str | None:
    return getattr(info, "description", None) or getattr(info, "raw_schema", {}).get("description")


class ToolCalls:
    def __init__(self, call: CallWriter, replies: Replies, states: States) -> None:
        self._call = call
        self._replies = replies
        self._states = states
        self._started: set[str] = set()

    @never_raises
    def updated(self, event: events.ToolExecutionUpdatedEvent) -> None:
        match update := event.update:
            case events.ToolCallStarted():
                self._started.add(update.function_call.call_id)
                self._log_call(update.function_call)
            case events.ToolCallEnded():
                result = parsed(update.message) if update.message else None
                self._call.event("tool_result", id=update.call_id, status=STATUS.get(update.status), result=result)

    @never_raises
    def executed(self, event: events.FunctionToolsExecutedEvent) -> None:
        """A call that LiveKit refuses, for an unknown name or bad arguments, never starts and shows only here."""
        for function_call, output in event.zipped():
            if function_call.call_id in self._started:
                self._started.remove(function_call.call_id)
            elif output.is_error:
                self._log_call(function_call)
                status = "blocked" if self._states.declares(function_call.name) else "unrouted"
                self._call.event("tool_result", id=function_call.call_id, status=status, result=output.output)

    def _log_call(self, function_call: llm.FunctionCall) -> None:
        reply = self._replies.running()
        self._call.event(
            "tool_call",
            reply_id=reply.id if reply else None,
            id=function_call.call_id,
            name=function_call.name,
            arguments=parsed(function_call.arguments),
        )


def parsed(text: str) -> object:
    """LiveKit gives arguments as JSON text, and a result as the `str()` of what the tool returned."""
    if len(text) <= MAX_VALUE_CHARACTERS and text.startswith(("{", "[")):
        for parse in (json.loads, ast.literal_eval):
            with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError):
                return parse(text)
    return text
