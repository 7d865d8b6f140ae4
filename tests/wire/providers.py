"""Replies as each provider sends them, and a reader that puts a stream together as a client would."""

import json
from typing import NamedTuple

from mantlet.samples import expand

TOKEN = expand("ghp_<%alnum:36%>")
EMAIL = "dana.whitfield@brightmail.de"
AWKWARD = "pl\"um '$(orbit)\\4471"


class Call(NamedTuple):
    name: str
    args: dict | str
    """Text goes out as it is, even if it is not JSON."""

    @property
    def arguments(self):
        return self.args if isinstance(self.args, str) else json.dumps(self.args)


def pieces(text, size=7):
    return [text[at : at + size] for at in range(0, len(text), size)]


def frames(events, named=True):
    head = lambda event: f"event: {event['type']}\n" if named else ""  # noqa: E731
    return "".join(f"{head(event)}data: {json.dumps(event, ensure_ascii=False)}\n\n" for event in events).encode()


def events_in(stream):
    lines = (line.decode() for line in stream.splitlines() if line.startswith(b"data:"))
    return [json.loads(line[5:]) for line in lines if "[DONE]" not in line]


class Messages:
    path = "/v1/messages"

    def request(self, *turns):
        roles = ("user", "assistant")
        messages = [{"role": roles[at % 2], "content": text} for at, text in enumerate(turns)]
        return {"model": "m", "max_tokens": 99, "messages": messages}

    def whole(self, *parts):
        blocks = [
            {"type": "tool_use", "id": f"call_{at}", "name": part.name, "input": part.args}
            if isinstance(part, Call)
            else part
            if isinstance(part, dict)
            else {"type": "text", "text": part}
            for at, part in enumerate(parts)
        ]
        reason = "tool_use" if any(isinstance(part, Call) for part in parts) else "end_turn"
        message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "content": blocks}
        return message | {"stop_reason": reason, "usage": {"input_tokens": 1, "output_tokens": 1}}

    def stream(self, *parts):
        whole = self.whole(*parts)
        events = [{"type": "message_start", "message": whole | {"content": [], "stop_reason": None}}]
        for index, (part, block) in enumerate(zip(parts, whole["content"], strict=True)):
            if isinstance(part, Call):
                start = block | {"input": {}}
                deltas = [{"type": "input_json_delta", "partial_json": each} for each in pieces(part.arguments)]
            elif isinstance(part, str):
                start, deltas = block | {"text": ""}, [{"type": "text_delta", "text": each} for each in pieces(part)]
            else:
                start = block | {"thinking": "", "signature": ""}
                deltas = [{"type": f"{key}_delta", key: block[key]} for key in ("thinking", "signature")]
            events += [{"type": "content_block_start", "index": index, "content_block": start}, {"type": "ping"}]
            events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
            events.append({"type": "content_block_stop", "index": index})
        ending = {"type": "message_delta", "delta": {"stop_reason": whole["stop_reason"]}, "usage": whole["usage"]}
        return frames([*events, ending, {"type": "message_stop"}])

    def read_whole(self, reply):
        text = "".join(block.get("text", "") for block in reply["content"])
        calls = [Call(block["name"], block["input"]) for block in reply["content"] if block["type"] == "tool_use"]
        assert (reply["stop_reason"] == "tool_use") == bool(calls)
        return text, calls

    def read_stream(self, stream):
        blocks, reason = [], None
        for event in events_in(stream):
            delta = event.get("delta", {})
            reason = delta.get("stop_reason", reason)
            if event["type"] == "content_block_start":
                assert event["index"] == len(blocks)
                blocks.append(event["content_block"] | {"json": ""})
            elif "text" in delta:
                blocks[event["index"]]["text"] += delta["text"]
            elif "partial_json" in delta:
                blocks[event["index"]]["json"] += delta["partial_json"]
        blocks = [block | {"input": json.loads(block["json"] or "{}")} for block in blocks]
        return self.read_whole({"content": blocks, "stop_reason": reason})


class Chat:
    path = "/v1/chat/completions"
    request = Messages.request

    def whole(self, *parts):
        calls = [
            {"id": f"call_{at}", "type": "function", "function": {"name": part.name, "arguments": part.arguments}}
            for at, part in enumerate(parts)
            if isinstance(part, Call)
        ]
        message = {"role": "assistant", "content": "".join(part for part in parts if isinstance(part, str)) or None}
        message |= {"tool_calls": calls} if calls else {}
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}
        return {"id": "chat_1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}

    def stream(self, *parts):
        [choice] = self.whole(*parts)["choices"]
        deltas = [{"role": "assistant"}, *({"content": each} for each in pieces(choice["message"]["content"] or ""))]
        for index, call in enumerate(choice["message"].get("tool_calls", ())):
            deltas.append({"tool_calls": [call | {"index": index, "function": call["function"] | {"arguments": ""}}]})
            fragments = pieces(call["function"]["arguments"])
            deltas += [{"tool_calls": [{"index": index, "function": {"arguments": each}}]} for each in fragments]
        return self.stream_of(deltas, choice["finish_reason"])

    def stream_of(self, deltas, reason):
        choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas]
        choices.append({"index": 0, "delta": {}, "finish_reason": reason})
        envelope = {"id": "chat_1", "object": "chat.completion.chunk", "created": 1, "model": "m"}
        usage = {"choices": [], "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}}
        chunks = [*(envelope | {"choices": [choice]} for choice in choices), envelope | usage]
        return frames(chunks, named=False) + b"data: [DONE]\n\n"

    def read_whole(self, reply):
        [choice] = reply["choices"]
        functions = [call["function"] for call in choice["message"].get("tool_calls", ())]
        assert (choice["finish_reason"] == "tool_calls") == bool(functions)
        calls = [Call(function["name"], json.loads(function["arguments"])) for function in functions]
        return choice["message"]["content"] or "", calls

    def read_stream(self, stream):
        message, reason = {"content": "", "tool_calls": []}, None
        for choice in (choice for chunk in events_in(stream) for choice in chunk["choices"]):
            assert reason is None
            reason = choice["finish_reason"]
            message["content"] += choice["delta"].get("content") or ""
            for call in choice["delta"].get("tool_calls", ()):
                if call["index"] == len(message["tool_calls"]):
                    message["tool_calls"].append(call)
                else:
                    message["tool_calls"][call["index"]]["function"]["arguments"] += call["function"]["arguments"]
        return self.read_whole({"choices": [{"message": message, "finish_reason": reason}]})


class Responses:
    path = "/v1/responses"

    def request(self, *turns):
        return {"model": "m", "input": Messages().request(*turns)["messages"]}

    def whole(self, *parts):
        output = [self._item(at, part) for at, part in enumerate(parts)]
        fields = {"created_at": 1, "model": "m", "tools": [], "tool_choice": "auto", "parallel_tool_calls": True}
        fields["usage"] = {"input_tokens": 1, "output_tokens": 1}
        return {"id": "resp_1", "object": "response", "status": "completed", "output": output, **fields}

    def stream(self, *parts):
        whole = self.whole(*parts)
        events = [{"type": "response.created", "response": whole | {"output": [], "status": "in_progress"}}]
        for index, item in enumerate(whole["output"]):
            where = {"item_id": item["id"], "output_index": index}
            empty, middle = {}, []
            if item["type"] == "message":
                [part], empty, where = item["content"], {"content": []}, where | {"content_index": 0}
                middle = [("content_part.added", {"part": part | {"text": ""}})]
                middle += [("output_text.delta", {"delta": each, "logprobs": []}) for each in pieces(part["text"])]
                middle += [("output_text.done", {"text": part["text"], "logprobs": []})]
                middle += [("content_part.done", {"part": part})]
            elif item["type"] == "function_call":
                empty = {"arguments": ""}
                middle = [("function_call_arguments.delta", {"delta": each}) for each in pieces(item["arguments"])]
                middle += [("function_call_arguments.done", {"arguments": item["arguments"]})]
            events.append({"type": "response.output_item.added", "output_index": index, "item": item | empty})
            events += [{"type": f"response.{kind}", **where, **fields} for kind, fields in middle]
            events.append({"type": "response.output_item.done", "output_index": index, "item": item})
        events.append({"type": "response.completed", "response": whole})
        return frames([event | {"sequence_number": at} for at, event in enumerate(events)])

    def read_whole(self, reply):
        text = "".join(part["text"] for item in reply["output"] for part in item.get("content", ()))
        functions = [item for item in reply["output"] if item["type"] == "function_call"]
        return text, [Call(item["name"], json.loads(item["arguments"])) for item in functions]

    def read_stream(self, stream):
        """Every copy of a value must agree with its deltas."""
        events, sums, items = events_in(stream), [], []
        assert [event["sequence_number"] for event in events] == list(range(len(events)))
        for event in events:
            if event["type"] == "response.output_item.added":
                assert event["output_index"] == len(sums)
                sums.append("")
            elif event["type"].endswith(".delta"):
                sums[event["output_index"]] += event["delta"]
            elif event["type"].endswith(".done"):
                holder = event.get("item") or event.get("part") or event
                holder = holder["content"][0] if "content" in holder else holder
                assert sums[event["output_index"]] == "".join(
                    holder.get(key, "") for key in ("text", "arguments", "input")
                )
                items += [event["item"]] if "item" in event else []
        assert events[-1]["response"]["output"] == items
        return self.read_whole(events[-1]["response"])

    def _item(self, at, part):
        if isinstance(part, dict):
            return {"id": f"item_{at}", "call_id": f"call_{at}"} | part
        if isinstance(part, Call):
            ids = {"id": f"fc_{at}", "call_id": f"call_{at}", "status": "completed"}
            return {"type": "function_call", "name": part.name, "arguments": part.arguments, **ids}
        content = [{"type": "output_text", "text": part, "annotations": []}]
        return {"id": f"msg_{at}", "type": "message", "role": "assistant", "status": "completed", "content": content}


MESSAGES, CHAT, RESPONSES = PROVIDERS = Messages(), Chat(), Responses()
