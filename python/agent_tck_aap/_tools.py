"""The decorator for plain functions used as tools, as OpenAI's function calling uses them."""

import functools
import inspect
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar, cast

from ._recorder import Recorder, ToolCall

Tool = TypeVar("Tool", bound=Callable[..., Any])


def wrap_tool(
    recorder: Recorder, *, actor: str | None = None, name: str | None = None
) -> Callable[[Tool], Tool]:
    """Records each call of a sync or async function, with how it ended.

    The function keeps its name, signature and docstring, from which frameworks make a tool's
    schema; put this decorator below theirs. Its results and exceptions pass through unchanged.
    """

    def decorate(function: Tool) -> Tool:
        tool = name or str(getattr(function, "__name__", type(function).__name__))
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError(f"{tool} is a generator and has no one result; use Recorder.begin_tool")

        def call(*args: object, **kwargs: object) -> object:
            begun = recorder.begin_tool(tool, {"args": args, "kwargs": kwargs}, actor=actor)
            try:
                result = function(*args, **kwargs)
            except BaseException as error:
                begun.fail(error)
                raise
            if inspect.iscoroutine(result):
                return _finish(begun, result)
            begun.succeed(result)
            return result

        async def call_async(*args: object, **kwargs: object) -> object:
            return await cast(Awaitable[object], call(*args, **kwargs))

        wrapper = call_async if inspect.iscoroutinefunction(function) else call
        return cast(Tool, functools.wraps(function)(wrapper))

    return decorate


async def _finish(call: ToolCall, pending: Awaitable[object]) -> object:
    try:
        result = await pending
    except BaseException as error:  # Cancellation is an abort too.
        call.fail(error)
        raise
    call.succeed(result)
    return result
