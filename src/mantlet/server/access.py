"""Who may call: programs on this machine that know the token, and no web page."""

import hashlib
import hmac
import re

from aiohttp import web

from mantlet.errors import MantletError

TOKEN_HEADER = "X-Mantlet-Token"

_CREDENTIAL_HEADERS = ("Authorization", "X-Api-Key", "Api-Key", "X-Goog-Api-Key")
_LOOPBACK = re.compile(r"(?i)(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?")
_SESSION_HEADERS = ("X-Claude-Code-Session-Id", "X-Opencode-Session-Id", "Session-Id", "Session_Id", "X-Session-Id")
_SESSION_ID = re.compile(r"[\w.:-]{1,100}", re.ASCII)


class Access:
    def __init__(self, token: str) -> None:
        if not re.fullmatch(r"[\w~-][\w.~-]*", token, re.ASCII):
            raise MantletError("The token stands in URLs, so use only letters, digits and `-_.~`, and no dot first.")
        self._token = token.encode()

    def admit(self, request: web.BaseRequest) -> str:
        """The request's path without the token. Raises the HTTP error for a caller that is not let in."""
        # A page can point its own name at this machine, but cannot hide that name or its origin.
        host = request.headers.get("Host", "")
        if not _LOOPBACK.fullmatch(host):
            raise web.HTTPForbidden(text="Mantlet answers only to localhost and 127.0.0.1, and the Host is another.")
        if any(origin.lower() != f"http://{host.lower()}" for origin in request.headers.getall("Origin", ())):
            raise web.HTTPForbidden(text="Mantlet does not answer web pages, and the request has a foreign Origin.")
        first, slash, rest = request.rel_url.raw_path[1:].partition("/")
        if self._is_token(first):
            return slash + rest
        if any(self._is_token(_bare(request, name)) for name in (TOKEN_HEADER, *_CREDENTIAL_HEADERS)):
            return request.rel_url.raw_path
        raise web.HTTPUnauthorized(
            text=f"Mantlet's token is missing or wrong. Use a base URL that `mantlet serve` printed, or send the token "
            f"in {TOKEN_HEADER}."
        )

    def own_headers(self, request: web.BaseRequest) -> set[str]:
        """The headers that carry the token, in lower case. They are not for the provider."""
        holding = (name for name in _CREDENTIAL_HEADERS if self._is_token(_bare(request, name)))
        return {name.lower() for name in (TOKEN_HEADER, "Referer", *holding)}

    def caller(self, request: web.BaseRequest) -> str:
        """A name for the provider credential, whichever header it comes in."""
        given = {_bare(request, name) for name in _CREDENTIAL_HEADERS} | {request.query.get("key", "")}
        credentials = sorted(each for each in given if each and not self._is_token(each))
        return "caller " + hashlib.sha256(_encoded("\n".join(credentials))).hexdigest()

    def _is_token(self, text: str) -> bool:
        return hmac.compare_digest(_encoded(text), self._token)


def session_id(request: web.BaseRequest) -> str:
    """The id that the client gives its conversation, if any."""
    given = (request.headers.get(name, "") for name in _SESSION_HEADERS)
    return next(filter(_SESSION_ID.fullmatch, given), "")


def _bare(request: web.BaseRequest, header: str) -> str:
    value = request.headers.get(header, "")
    return value[len("Bearer ") :].strip() if value.lower().startswith("bearer ") else value


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
