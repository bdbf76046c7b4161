"""The decorator for plain functions used as tools. `integrations.openai` offers it too."""

import functools
import inspect
import sys
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from typing import Any, TypeVar, cast

from ._calls import Chain, ToolCall
from ._hashing import ListHash

Tool = TypeVar("Tool", bound=Callable[..., Any])


def wrap_tool(
    recorder: Chain, *, actor: str | None = None, name: str | None = None
) -> Callable[[Tool], Tool]:
    """Records each call of a sync or async function, with how it ended.

    The function keeps its name, signature and docstring, from which frameworks make a tool's
    schema; put this decorator below theirs. Its results and exceptions pass through unchanged.
    If the call could not be recorded, `RecordError` is raised and the function does not run.
    """

    def decorate(function: Tool) -> Tool:
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError(
                f"{name or _name_of(function)} is a generator and has no one result; to record all "
                "that it yields, use agent_tck_aap.integrations.openai.wrap_tool"
            )
        return wrap(function, recorder, actor, name)

    return decorate


def wrap(function: Tool, chain: Chain, actor: str | None, name: str | None) -> Tool:
    """The wrapper is the same kind of function, since frameworks choose how to call it by that."""
    tool = name or _name_of(function)

    def call(*args: object, **kwargs: object) -> Any:
        begun = chain._begin_tool(tool, {"args": args, "kwargs": kwargs}, actor=actor)
        try:
            result = function(*args, **kwargs)
        except BaseException as error:
            begun.fail(error)
            raise
        # With these three, the work is still to come.
        if inspect.iscoroutine(result):
            return _finish(begun, result)
        if inspect.isgenerator(result):
            return _relay(begun, result)
        if inspect.isasyncgen(result):
            return _async_relay(lambda: (begun, result))()
        begun.succeed(result)
        return result

    async def call_async(*args: object, **kwargs: object) -> object:
        return await call(*args, **kwargs)

    def call_generator(*args: object, **kwargs: object) -> Generator[object, object, object]:
        return (yield from call(*args, **kwargs))

    def begin_async_generator(*args: object, **kwargs: object) -> _AsyncCall:
        items = function(*args, **kwargs)  # Runs none of its body yet.
        return chain._begin_tool(tool, {"args": args, "kwargs": kwargs}, actor=actor), items

    wrapper: Callable[..., object] = call
    if inspect.iscoroutinefunction(function):
        wrapper = call_async
    elif inspect.isgeneratorfunction(function):
        wrapper = call_generator
    elif inspect.isasyncgenfunction(function):
        wrapper = _async_relay(begin_async_generator)
    return cast(Tool, functools.wraps(function)(wrapper))


def _name_of(function: object) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


async def _finish(call: ToolCall, pending: Awaitable[object]) -> object:
    try:
        result = await pending
    except BaseException as error:  # Cancellation is an abort too.
        call.fail(error)
        raise
    call.succeed(result)
    return result


def _relay(call: ToolCall, items: Generator[Any, Any, Any]) -> Generator[object, object, object]:
    """Passes on all that goes in and out, as `yield from` does, and hashes what comes out."""
    yielded = ListHash()
    step: Callable[[], object] = items.__next__
    while True:
        try:
            item = step()
        except StopIteration as end:
            call._end(result_hash=yielded.finish())
            return end.value
        except BaseException as error:
            call.fail(error)
            raise
        yielded.add(item)
        try:
            step = functools.partial(items.send, (yield item))
        except BaseException as error:  # noqa: BLE001 (it is the tool's to handle)
            step = functools.partial(items.throw, error)


_AsyncCall = tuple[ToolCall, AsyncGenerator[Any, Any]]


def _async_relay(begin: Callable[..., _AsyncCall]) -> Callable[..., AsyncGenerator[object, object]]:
    """`_relay` for async generators. They have no `yield from`, so this makes the whole function."""

    async def relay(*args: object, **kwargs: object) -> AsyncGenerator[object, object]:
        call, items = begin(*args, **kwargs)
        yielded = ListHash()
        step: Callable[[], Awaitable[object]] = functools.partial(_first_item, items)
        while True:
            try:
                item = await step()
            except StopAsyncIteration:
                call._end(result_hash=yielded.finish())
                return
            except BaseException as error:
                call.fail(error)
                raise
            yielded.add(item)
            try:
                step = functools.partial(items.asend, (yield item))
            except BaseException as error:  # noqa: BLE001 (it is the tool's to handle)
                step = functools.partial(items.athrow, error)

    return relay


def _first_item(items: AsyncGenerator[Any, Any]) -> Awaitable[object]:
    """Hides the generator from the event loop, which at its end would close it beside the relay."""
    hooks = sys.get_asyncgen_hooks()
    sys.set_asyncgen_hooks(firstiter=None, finalizer=lambda _: None)
    try:
        return items.asend(None)
    finally:
        sys.set_asyncgen_hooks(*hooks)
