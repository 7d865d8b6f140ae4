"""The HTTP API, in the shapes that CloakPipe's clients expect."""

from collections import Counter
from collections.abc import Callable
from importlib.resources import files

from aiohttp import web

from mantlet.detect.span import MODEL_TYPES, SECRET_TYPES
from mantlet.guard import Guard
from mantlet.server.bodies import Workers, read_request
from mantlet.session import Session
from mantlet.version import __version__
from mantlet.wire.json_text import FormatError, Json, check_nesting, parse_object, to_bytes

_SCOPE = "api"
_CATEGORIES = dict.fromkeys(SECRET_TYPES, "Secret") | {
    "PERSON": "Person",
    "ORG": "Organization",
    "LOCATION": "Location",
    "ADDRESS": "Location",
    "DATE": "Date",
    "DATE_OF_BIRTH": "Date",
    "EMAIL": "Email",
    "PHONE": "PhoneNumber",
    "IP_ADDRESS": "IpAddress",
    "URL": "Url",
}


class Api:
    def __init__(self, guard: Guard, workers: Workers) -> None:
        self._guard = guard
        self._workers = workers
        self.routes: dict[str, tuple[Callable[[Json], Json], list[str]]] = {
            "/health": (self._health, ["GET", "HEAD"]),
            "/openapi.json": (self._description, ["GET"]),
            "/pseudonymize": (self._pseudonymize, ["POST"]),
            "/rehydrate": (self._rehydrate, ["POST"]),
            "/detect": (self._detect, ["POST"]),
            "/vault_stats": (self._vault_stats, ["GET", "POST"]),
            "/check": (self._check, ["POST"]),
        }

    async def answer(self, request: web.BaseRequest, route: str) -> web.Response:
        handler, methods = self.routes[route]
        if request.method not in methods:
            raise web.HTTPMethodNotAllowed(request.method, methods, text=f"This route takes {methods[0]}.")
        data = await read_request(request)
        answer = await self._workers.run(lambda: to_bytes(handler(parse_object(data) if data else {})), len(data))
        return web.Response(body=answer, content_type="application/json", headers={"Cache-Control": "no-store"})

    def _health(self, _: Json) -> Json:
        self._guard.refresh()
        return {"status": "ok", "service": "cloakpipe"}

    def _description(self, _: Json) -> Json:
        description = parse_object(files("mantlet.server").joinpath("openapi.json").read_bytes())
        description["info"]["version"] = __version__
        return description

    def _pseudonymize(self, body: Json) -> Json:
        [masked] = self._session().mask_texts([(_text(body, "text"), "user")])
        categories = list(dict.fromkeys(_category(entry.kind.type) for entry in masked.entries))
        return {"text": masked.text, "entities_detected": len(masked.entries), "categories": categories}

    def _rehydrate(self, body: Json) -> Json:
        text, count = self._session().restore_counting(_text(body, "text"))
        return {"text": text, "tokens_rehydrated": count}

    def _detect(self, body: Json) -> Json:
        text = _text(body, "text")
        entities = [
            {
                "original": text[span.start : span.end],
                "category": _category(span.type),
                "confidence": 1.0,
                "source": "Ner" if span.type in MODEL_TYPES else "Pattern",
            }
            for span in self._guard.detect(text)
        ]
        return {"entities": entities}

    def _vault_stats(self, _: Json) -> Json:
        categories: Counter[str] = Counter()
        for type_name, count in self._session().stats().items():
            categories[_category(type_name)] += count
        return {"total_mappings": categories.total(), "categories": categories}

    def _check(self, body: Json) -> Json:
        check_nesting(body)
        if not isinstance(body.get("args"), dict):
            raise FormatError("The body needs `args`, an object.")
        cwd = _text(body, "cwd") if body.get("cwd") else None
        verdict = self._session().check(_text(body, "tool"), body["args"], cwd=cwd)
        return {
            "decision": verdict.decision,
            "args": verdict.args,
            "findings": [finding.describe() for finding in verdict.findings],
            "message": verdict.message,
            "action_id": verdict.action_id or None,
        }

    def _session(self) -> Session:
        return self._guard.session("api", scope=_SCOPE)


def _text(body: Json, key: str) -> str:
    text = body.get(key)
    if not isinstance(text, str):
        raise FormatError(f"The body needs `{key}`, a string.")
    return text


def _category(type_name: str) -> str:
    return _CATEGORIES.get(type_name) or f'Custom("{type_name}")'
