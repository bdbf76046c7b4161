"""Record what an agent decided as an Agent Action Protocol (AAP) chain.

    with Recorder("session.jsonl", actor="support") as recorder:

        @wrap_tool(recorder)
        def refund(order: int) -> str: ...

        refund(17)
        head = recorder.record("complete")

The LangChain handler is in `agent_tck_aap.langchain`. The modules `core`, `utils`, `verify` and
`integrations` have the API of AAP's own package, whose chain is in memory and needs no program.
"""

from ._calls import ToolCall
from ._hashing import hash_payload
from ._process import RecordError
from ._recorder import Decision, Recorder
from ._tools import wrap_tool

__all__ = ["Decision", "RecordError", "Recorder", "ToolCall", "hash_payload", "wrap_tool"]
