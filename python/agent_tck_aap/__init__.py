"""Record what an agent decided as an Agent Action Protocol (AAP) chain.

    with Recorder("session.jsonl", actor="support") as recorder:

        @wrap_tool(recorder)
        def refund(order: int) -> str: ...

        refund(17)
        head = recorder.record("complete")

The LangChain handler is in `agent_tck_aap.langchain`.
"""

from ._hashing import hash_payload
from ._process import RecordError
from ._recorder import Decision, Recorder, ToolCall
from ._tools import wrap_tool

__all__ = ["Decision", "RecordError", "Recorder", "ToolCall", "hash_payload", "wrap_tool"]
