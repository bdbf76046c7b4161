"""Records plain functions used as tools, as OpenAI's function calling uses them. Needs no SDK."""

from collections.abc import Callable
from typing import Any

from .._calls import Chain
from .._tools import Tool, wrap
from ..core import AgentAction, Decision, SessionChain
from ..utils import hash_context

__all__ = ["record_decision", "wrap_tool"]


def wrap_tool(chain: Chain, actor: str, *, name: str | None = None) -> Callable[[Tool], Tool]:
    """`agent_tck_aap.wrap_tool` for a `SessionChain` or a `Recorder`, and for generators too.

    A generator's result is the list of all that it yields.
    """
    return lambda function: wrap(function, chain, actor, name)


def record_decision(
    chain: SessionChain, actor: str, decision: Decision, context: object, **kwargs: Any
) -> AgentAction:
    """Adds an action with the hash of `context`. Other keywords are fields of `AgentAction`."""
    action = AgentAction(chain.session_id, actor, decision, hash_context(context), **kwargs)
    return chain.add(action)
