"""Logs tool calls and their results."""

import functools
from collections.abc import Sequence

from livekit.agents import llm
from livekit.agents.voice import events

from earwitness._follow.states import States, Tool
from earwitness._guard import never_raises
from earwitness._writer import CallWriter
from earwitness.livekit._printed import parsed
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
    """A result is known in two steps: when its tool ends, and when LiveKit has decided what to tell the model.

    Only the second shows a handoff, or a result that LiveKit refused. It is logged with the time of the first.
    """

    def __init__(self, call: CallWriter, replies: Replies, states: States) -> None:
        self.guard = call.guard
        self._call = call
        self._replies = replies
        self._states = states
        self._running: set[str] = set()
        self._answered_early: set[str] = set()
        self._ended: dict[str, tuple[events.ToolCallEnded, float]] = {}
        self._logged: set[str] = set()

    @never_raises
    def updated(self, event: events.ToolExecutionUpdatedEvent) -> None:
        match update := event.update:
            case events.ToolCallStarted():
                self._running.add(update.function_call.call_id)
                self._log_call(update.function_call)
            case events.ToolCallEnded():
                self._running.discard(update.call_id)
                # A tool that has sent progress ends under another id, and LiveKit tells no more about it.
                if update.status != "done" or update.id != update.call_id or update.call_id in self._answered_early:
                    self._log_end(update, self._call.now_ms())
                else:
                    self._ended[update.call_id] = update, self._call.now_ms()

    @never_raises
    def executed(self, event: events.FunctionToolsExecutedEvent) -> None:
        for function_call, output in event.zipped():
            call_id = function_call.call_id
            if call_id in self._ended:
                ended, at_ms = self._ended.pop(call_id)
                self._log_output(ended, output, at_ms, agent_changes=event.has_agent_handoff)
            elif call_id in self._running:
                self._answered_early.add(call_id)
            elif call_id not in self._logged and output and output.is_error:
                # A call that LiveKit refuses, for an unknown name or bad arguments, never starts and shows only here.
                self._log_call(function_call)
                status = "blocked" if self._states.declares(function_call.name) else "unrouted"
                self._call.event("tool_result", id=call_id, status=status, result=output.output)

    def end_all(self) -> None:
        for ended, at_ms in self._ended.values():
            self._log_end(ended, at_ms)
        self._ended.clear()

    def _log_call(self, function_call: llm.FunctionCall) -> None:
        self._logged.add(function_call.call_id)
        reply = self._replies.running()
        if reply:
            reply.called_tool(self._call.now_ms())
        self._call.event(
            "tool_call",
            reply_id=reply.id if reply else None,
            id=function_call.call_id,
            name=function_call.name,
            arguments=parsed(function_call.arguments),
        )

    def _log_end(self, ended: events.ToolCallEnded, at_ms: float) -> None:
        result = parsed(ended.message) if ended.message else None
        self._call.event("tool_result", at_ms=at_ms, id=ended.call_id, status=STATUS.get(ended.status), result=result)

    def _log_output(
        self, ended: events.ToolCallEnded, output: llm.FunctionCallOutput | None, at_ms: float, *, agent_changes: bool
    ) -> None:
        log = functools.partial(self._call.event, "tool_result", at_ms=at_ms, id=ended.call_id)
        if output and output.is_error:
            # The model was told of an error, such as a type that LiveKit does not accept, in place of this result.
            log(status="error", code=output.output, result=parsed(ended.message) if ended.message else None)
        elif output and output.output:
            log(result=parsed(output.output))
        else:
            log(handoff=agent_changes or None)
