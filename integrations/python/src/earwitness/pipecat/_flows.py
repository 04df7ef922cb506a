"""Logs each Flows node as a state.

The public event `on_node_entered` comes after a node's pre-actions have been spoken, and tells neither its tools nor
whether it owes speech. So the private `_set_node` is watched while it has the arguments that are known here, and the
public event stands in when it has not.
"""

import functools
import inspect
from collections.abc import Callable

from pipecat import flows

from earwitness._follow.states import States, Tool
from earwitness._guard import CannotFollow, never_raises
from earwitness._writer import CallWriter

NODE_ARGUMENTS = {"node_id", "node_config"}


class NodeFollower:
    def __init__(self, call: CallWriter, states: States, flow: flows.FlowManager) -> None:
        self.guard = call.guard
        self._call = call
        self._states = states
        self._flow = flow

    def attach(self) -> bool:
        """Returns whether each node's tools will be logged with it."""
        set_node = getattr(self._flow, "_set_node", None)
        if set_node and hasattr(self._flow, "_global_functions") and _takes_a_node(set_node):
            vars(self._flow)["_set_node"] = self._watched(set_node)
            return True
        add_event_handler = getattr(self._flow, "add_event_handler", None)
        if add_event_handler is None or not hasattr(flows, "NodeEntered"):
            raise CannotFollow("this release of Flows has no hook for its nodes that the recorder knows")
        add_event_handler("on_node_entered", self._node_entered)
        return False

    def _watched(self, set_node: Callable[..., object]) -> Callable[..., object]:
        @functools.wraps(set_node)
        def watched(*args: object, **kwargs: object) -> object:
            with self.guard:
                arguments = inspect.signature(set_node).bind(*args, **kwargs).arguments
                self._node_set(arguments["node_id"], arguments["node_config"])
            return set_node(*args, **kwargs)

        return watched

    def _node_set(self, node_id: str, node: flows.NodeConfig) -> None:
        tools = [
            Tool(name=function.__name__, description=inspect.getdoc(function))
            if callable(function)
            else Tool(name=function.name, description=function.description)
            for function in [*self._flow._global_functions, *node.get("functions", [])]
        ]
        owes_speech = node.get("respond_immediately", True)
        self._states.enter(node_id, tools, self._call.now_ms(), speech="dynamic" if owes_speech else "none")

    @never_raises
    def _node_entered(self, _flow: object, entered: "flows.NodeEntered", /, *_args: object, **_kwargs: object) -> None:
        self._states.enter(entered.node, [], self._call.now_ms())


def _takes_a_node(set_node: Callable[..., object]) -> bool:
    return inspect.signature(set_node).parameters.keys() >= NODE_ARGUMENTS
