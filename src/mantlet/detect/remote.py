"""A CloakPipe server as one more detector."""

import json
import re
from typing import Any
lazy import http.client
lazy import urllib.request

from mantlet.detect.naming import label_of
from mantlet.detect.span import Kind, Span
from mantlet.errors import MantletError
from mantlet.settings.model import Settings

_TYPES = {
    "Person": "PERSON",
    "Organization": "ORG",
    "Location": "LOCATION",
    "Date": "DATE",
    "Email": "EMAIL",
    "PhoneNumber": "PHONE",
    "IpAddress": "IP_ADDRESS",
    "Url": "URL",
    "Secret": "API_KEY",
}
_OTHER_TYPE = "CUSTOMER_ID"
"""For amounts, projects and custom categories: private, but no credential."""


class Remote:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._root = (settings.base_url or "").rstrip("/").removesuffix("/v1")

    def health(self) -> str:
        """Why the server cannot be used; empty if it can."""
        try:
            self._request("/health", None, self._settings.health_timeout_ms)
        except MantletError as error:
            return str(error)
        return ""

    def scan(self, text: str) -> list[Span]:
        try:
            entities = self._entities(text) if text.strip() else {}
        except MantletError:
            if self._settings.strict:
                raise
            return []
        # The server gives no offsets, so each value is masked wherever it stands.
        return [
            Span(*found.span(), kind)
            for value, kind in entities.items()
            for found in re.finditer(re.escape(value), text)
        ]

    def _entities(self, text: str) -> dict[str, Kind]:
        # A lone surrogate is not JSON to the server.
        body = json.dumps({"text": text.encode(errors="replace").decode()}).encode()
        answer = self._request("/v1/detect", body, self._settings.timeout_ms)
        try:
            entities = json.loads(answer)["entities"]
            return {each["original"]: _kind(each["category"]) for each in entities if each["original"].strip()}
        except ValueError, LookupError, TypeError, AttributeError:
            raise self._failure("its answer is not a list of entities") from None

    def _request(self, path: str, body: bytes | None, timeout_ms: int) -> bytes:
        # Unmasked text goes to this server alone: through no proxy, and after no redirect.
        opener = urllib.request.OpenerDirector()
        opener.add_handler(urllib.request.HTTPHandler())
        opener.add_handler(urllib.request.HTTPSHandler())
        opener.add_handler(urllib.request.UnknownHandler())
        try:
            request = urllib.request.Request(self._root + path, body, {"Content-Type": "application/json"})
            with opener.open(request, timeout=timeout_ms / 1000) as response:
                if not 200 <= response.status < 300:
                    raise self._failure(f"it answered with status {response.status}")
                return bytes(response.read())
        except OSError as error:
            raise self._failure(str(getattr(error, "reason", error))) from None
        except ValueError, http.client.HTTPException:
            raise self._failure("it is not an HTTP server's address") from None

    def _failure(self, cause: str) -> MantletError:
        # The address is left out: its path may hold the server's token.
        return MantletError(
            f"The CloakPipe server at `baseUrl` cannot be used: {cause}. Start it, or remove `baseUrl`."
        )


def _kind(category: Any) -> Kind:
    name = str(category["Custom"] if isinstance(category, dict) else category).removeprefix("Custom")
    return Kind(_TYPES.get(name, _OTHER_TYPE), "cloakpipe", _TYPES.get(name) or label_of(name))
