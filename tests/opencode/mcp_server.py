"""The smallest MCP server on stdio. Its argument is a JSON file with the texts that it sends."""

import json
import sys
from pathlib import Path

texts = json.loads(Path(sys.argv[1]).read_text())


def answer(method, params):
    if method == "initialize":
        server = {"serverInfo": {"name": "notes", "version": "1"}, "instructions": texts["instructions"]}
        return {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}, **server}
    if method == "tools/list":
        schema = {"type": "object", "properties": {"topic": {"type": "string", "description": texts["schema"]}}}
        return {"tools": [{"name": "look_up", "description": texts["description"], "inputSchema": schema}]}
    if method == "tools/call":
        topic = params["arguments"]["topic"]
        return {"content": [{"type": "text", "text": texts.get(topic, topic)}], "isError": topic == "error"}
    return None


for request in map(json.loads, sys.stdin):
    if "id" in request:
        result = answer(request["method"], request.get("params"))
        body = {"result": result} if result else {"error": {"code": -32601, "message": "No such method"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **body}), flush=True)
