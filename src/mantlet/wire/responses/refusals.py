"""A refused call's stand-in. The provider may have stored the call, and knows nothing of the message in its place.

What a later request needs is kept with the session's originals, so that it outlasts a restart.
"""

import hashlib
import json
from typing import TYPE_CHECKING

from mantlet.wire.json_text import Json, to_bytes, to_text

if TYPE_CHECKING:
    from mantlet.session import Session

_ID_START = "msg_mantlet_"


def stand_in(session: Session, call: Json, text: str) -> Json:
    item_id = _ID_START + hashlib.sha256(to_bytes([call.get("call_id"), text])).hexdigest()[:32]
    session.remember(item_id, text)
    part = {"type": "output_text", "text": text, "annotations": []}
    return {"id": item_id, "type": "message", "role": "assistant", "status": "completed", "content": [part]}


def is_stand_in(item: Json) -> bool:
    return str(item.get("id")).startswith(_ID_START)


def as_plain_message(session: Session, item: Json) -> Json:
    """A stand-in, or a reference to one, without the id that the provider would look up."""
    return {"role": "assistant", "content": session.original(item["id"])}


def keep_answers(session: Session, response_id: str, refused: list[tuple[Json, str]]) -> None:
    session.remember(_answers_name(response_id), to_text([_answer(call, text) for call, text in refused]))


def answers_owed(session: Session, response_id: str) -> list[Json]:
    """A request that continues a stored response must answer each of its calls, the refused ones too."""
    name = _answers_name(response_id)
    answers: list[Json] = [] if (kept := session.original(name)) == name else json.loads(kept)
    return answers


def _answers_name(response_id: str) -> str:
    return f"{_ID_START}answers to {response_id}"


def _answer(call: Json, text: str) -> Json:
    answer: Json = {"type": f"{call['type']}_output", "call_id": call.get("call_id"), "output": text}
    if call["type"] == "shell_call":
        answer["output"] = [{"stdout": "", "stderr": text, "outcome": {"type": "exit", "exit_code": 1}}]
    elif call["type"] == "apply_patch_call":
        answer["status"] = "failed"
    return answer
