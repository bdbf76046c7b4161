"""The LangChain handler. This module loads without `langchain-core`, but a handler needs it."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from .._calls import Chain

__all__ = ["LANGCHAIN_AVAILABLE", "AAPCallbackHandler"]

LANGCHAIN_AVAILABLE = find_spec("langchain_core") is not None

if TYPE_CHECKING or LANGCHAIN_AVAILABLE:
    from ..langchain import AAPCallbackHandler as _Handler
else:
    _Handler = object


class AAPCallbackHandler(_Handler):
    """`agent_tck_aap.langchain.AAPCallbackHandler` for a `SessionChain` or a `Recorder`."""

    def __init__(self, session_chain: Chain, actor: str) -> None:
        if not LANGCHAIN_AVAILABLE:
            raise ImportError("AAPCallbackHandler needs langchain-core: pip install langchain-core")
        super().__init__(session_chain, actor=actor)
