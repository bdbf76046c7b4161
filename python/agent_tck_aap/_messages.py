"""What the LangChain handler hashes of a prompt, a reply and a tool's answer.

Plain text is hashed as text. Anything more, such as an image or a tool call, is hashed whole.
"""

import re
from collections.abc import Mapping
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.outputs import Generation

_SPEAKERS = {"human": "Human", "ai": "AI", "system": "System"}
# Text with such a line would read as two messages.
_NEW_SPEAKER = re.compile(rf"\n({'|'.join(_SPEAKERS.values())}): ")


def prompt(messages: list[BaseMessage]) -> object:
    whole = [_whole(message, with_ids=True) for message in messages]
    if all(map(_is_plain, whole)):
        return "\n".join(f"{_SPEAKERS[one['type']]}: {one['content']}" for one in whole)
    return whole


def reply(generation: Generation) -> object:
    message = getattr(generation, "message", None)
    if message is None:
        return generation.text
    # A call's id is random, and the same request should have the same hash.
    whole = _whole(message, with_ids=False)
    blocks = [] if isinstance(message.content, str) else message.content
    only_text = all(isinstance(block, str) or block.get("type") == "text" for block in blocks)
    return generation.text if only_text and whole.keys() == {"type", "content"} else whole


def tool_result(message: ToolMessage) -> object:
    if message.artifact is None:
        return message.content
    return {"content": message.content, "artifact": message.artifact}


def _whole(message: BaseMessage, *, with_ids: bool) -> dict[str, Any]:
    keys = ("name", "args", "id") if with_ids else ("name", "args")
    calls: list[Mapping[str, Any]] = []
    if isinstance(message, AIMessage):
        calls = [*message.tool_calls, *message.invalid_tool_calls]
    extras = {
        key: value
        for key, value in message.additional_kwargs.items()
        # Some providers repeat the calls here, in their own form.
        if value is not None and not (calls and key == "tool_calls")
    }
    others = {
        "tool_calls": [{key: call.get(key) for key in keys} for call in calls],
        "additional_kwargs": extras,
        **{key: getattr(message, key, None) for key in ("name", "role", "tool_call_id", "status")},
    }
    kind = message.type.removesuffix("MessageChunk").lower()
    return {"type": kind, "content": message.content} | {k: v for k, v in others.items() if v}


def _is_plain(whole: dict[str, Any]) -> bool:
    return (
        whole.keys() == {"type", "content"}
        and whole["type"] in _SPEAKERS
        and isinstance(whole["content"], str)
        and not _NEW_SPEAKER.search(whole["content"])
    )
