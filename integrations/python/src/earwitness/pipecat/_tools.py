"""Logs tool calls and their results."""

from pipecat.frames import frames
from pipecat.services.llm_service import LLMService

from earwitness._follow.reply import Reply
from earwitness._writer import CallWriter

# What Flows tells the model in place of the result of a function that returned none.
FLOWS_NO_RESULT = {"status": "acknowledged"}


def log_tool_frame(call: CallWriter, frame: frames.Frame, reply: Reply | None, at_ms: float) -> None:
    match frame:
        case frames.FunctionCallInProgressFrame():
            call.event(
                "tool_call",
                at_ms=at_ms,
                reply_id=reply.id if reply else None,
                id=frame.tool_call_id,
                name=frame.function_name,
                arguments=frame.arguments,
            )
        case frames.FunctionCallResultFrame() if _only_hands_over(frame):
            call.event("tool_result", at_ms=at_ms, id=frame.tool_call_id, handoff=True)
        case frames.FunctionCallResultFrame() if frame.properties is None or frame.properties.is_final:
            result = frame.error or frame.result
            call.event("tool_result", at_ms=at_ms, id=frame.tool_call_id, status=_status(frame), result=result)
        case frames.FunctionCallCancelFrame():
            # It was stopped part of the way, and may have done its work.
            call.event("tool_result", at_ms=at_ms, id=frame.tool_call_id, status="unknown", code="cancelled")


def _only_hands_over(frame: frames.FunctionCallResultFrame) -> bool:
    """Flows moves to the next node from `on_context_updated`."""
    moves_on = frame.properties is not None and frame.properties.on_context_updated is not None
    return moves_on and isinstance(frame.result, dict) and frame.result == FLOWS_NO_RESULT


def _status(frame: frames.FunctionCallResultFrame) -> str | None:
    """None leaves it to the reader of the log, which tells an error from the result itself."""
    if frame.error:
        return "error"
    no_handler = LLMService.MISSING_FUNCTION_CALL_MESSAGE_TEMPLATE.format(function_name=frame.function_name)
    return "unrouted" if isinstance(frame.result, str) and frame.result == no_handler else None
