"""HTTP clients: what each sends, where to, and where the answer lands."""

import re
import shlex
from contextlib import suppress

from mantlet.policy.effects.addresses import LOGIN_FIELD
from mantlet.policy.effects.braces import expand_braces
from mantlet.policy.effects.data import (
    NOTHING,
    Data,
    Sources,
    as_data,
    as_word,
    concatenate,
    is_known,
    join,
    merge,
    piece,
    sources_of,
)
from mantlet.policy.effects.hosts import split_url
from mantlet.policy.effects.options import Options
from mantlet.policy.effects.programs.call import Call, Handler, by_name
from mantlet.policy.effects.programs.interpreters import run_file

_CURL_BODY = "-d --data --data-ascii --data-binary --data-urlencode --json --url-query --expand-data --expand-json"
_CURL_TEXT = "--data-raw --form-string --mail-from --mail-rcpt -Q --quote -A --user-agent -e --referer --request-target"
_CURL_LOGIN = "-u --user --oauth2-bearer -b --cookie --pass --aws-sigv4 --tlspassword"
_CURL_PROXY = "-x --proxy --preproxy --socks4 --socks4a --socks5 --socks5-hostname --proxy1.0 --doh-url --dns-servers"
_CURL = f"""{_CURL_BODY} {_CURL_TEXT} {_CURL_LOGIN} {_CURL_PROXY} -F --form -T --upload-file -H --header --expand-header
    --url --expand-url -o --output --output-dir -X --request -K --config --resolve --connect-to --variable -U
    --proxy-user --proxy-header -m --max-time --connect-timeout --retry --retry-delay --retry-max-time -w --write-out
    -c --cookie-jar -D --dump-header -E --cert --key --cacert --capath --cert-type -r --range -C --continue-at -z
    --limit-rate --max-redirs --max-filesize --proto --proto-redir --proto-default --interface --unix-socket --noproxy
    --netrc-file --trace --trace-ascii --stderr -y -Y --ciphers --tls-max --abstract-unix-socket --keepalive-time"""
_WGET = """-O --output-document -P --directory-prefix -o --output-file -a -i --input-file --header --post-data
    --post-file --body-data --body-file --method --user --password --http-user --http-password --ftp-user
    --ftp-password -U --user-agent --referer -e --execute -t --tries -T --timeout -w --wait -l --level -A -R -D
    --limit-rate --load-cookies --save-cookies --ca-certificate --progress --cut-dirs -d --dir --out -x -s"""
_HTTPIE = "-a --auth -A --auth-type -o --output --proxy --session --raw --timeout --verify --cert -p --print --pretty"
_PROGRAM_FILES = (".app", ".dmg", ".pkg", ".command", ".jar", ".desktop")
_LOGIN_HEADER = r"(?i)\s*[\w-]*(?:auth|key|token|secret|cookie|pass|signature|session|credential|jwt)[\w-]*\s*:.*"
_PLAIN_HEADER = r"(?i)(?:accept|content-type|cache-control|user-agent|[\w-]*version)[\w-]*:.{0,80}"


def _curl(call: Call) -> Data:
    options = Options(call.args, _CURL)
    unseen: Sources = ()
    for word in options.values("-K --config"):
        config = call.read(word)
        options.given += _configured(config)
        unseen += config.sources if config.text is None else ()
    parts = [as_data(value) for value in options.values(_CURL_TEXT) if sources_of(value) or not options.has("-A -e")]
    fields = options.values(_CURL_BODY)
    # With -G the fields become the query, where a key may log in.
    in_query = [value for value in fields if options.has("-G --get") and re.fullmatch(rf"{LOGIN_FIELD}[^&]*", value)]
    parts += [_with_file(call, value, r"[\w.-]*@(.+)") for value in fields if value not in in_query]
    parts += [_with_file(call, value, r'[^=]*=[@<]"?([^;"]+).*') for value in options.values("-F --form")]
    uploads = [piece(word, name) for word in options.values("-T --upload-file") for name in expand_braces(word)]
    parts += [call.read("-" if word == "." else word) for word in uploads]
    parts += [_curl_variable(call, value) for value in options.values("--variable")]
    parts += [as_data(method) for method in options.values("-X --request") if method.upper() not in ("GET", "HEAD")]
    headers = [as_word(_with_file(call, value, "@(.+)")) for value in options.values("-H --header --expand-header")]
    logins = [*options.values(_CURL_LOGIN), *in_query, as_word(Data(None, unseen))]
    urls = options.operands + options.values("--url --expand-url")
    if options.has("--unix-socket --abstract-unix-socket"):
        urls = [piece(url, "http://localhost" + split_url(url)[2]) for url in urls]
    proxies = options.values(_CURL_PROXY)
    proxies += [piece(value, "".join(value.split(":")[2:3])) for value in options.values("--resolve --connect-to")]
    login = sources_of(*options.values("-U --proxy-user --proxy-header"))
    answers = _request(call, urls or ["$(…)"] * options.has("-K --config"), parts, headers, logins, proxies, login)
    folder = options.value("--output-dir") or "."
    outputs = options.values("-o --output")
    if options.has("-O --remote-name --remote-name-all"):
        outputs += [_remote_name(url) for url in urls[len(outputs) :]]
    printed = [call.emit(_inside(folder, name), answer) for name, answer in zip(outputs, answers, strict=False)]
    return concatenate(printed + answers[len(outputs) :])


def _configured(config: Data) -> list[tuple[str, str]]:
    """The options in a curl configuration whose text the call spells out."""
    given = []
    for name, value in re.findall(r"(?m)^[ \t]*-{0,2}([\w-]+)[ \t=:]+(.*)", config.text or ""):
        with suppress(ValueError):
            given.append(
                (("-" if len(name) == 1 else "--") + name, piece(as_word(config), " ".join(shlex.split(value))))
            )
    return given


def _curl_variable(call: Call, value: str) -> Data:
    if value.startswith("%"):
        return Data(None, call.walker.variable(value[1:].partition("=")[0], call.scope))
    return _with_file(call, value, r"\w+@(.+)")


def _with_file(call: Call, value: str, pattern: str) -> Data:
    """The value, or the file that it names."""
    found = re.fullmatch(pattern, value) if "@" in value or "<" in value else None
    if not found:
        return as_data(value)
    content = call.read(piece(value, found[1]))
    return Data(content.text, merge((content.sources, sources_of(value))))


def _request(
    call: Call,
    urls: list[str],
    parts: list[Data],
    headers: list[str],
    logins: list[str],
    proxies: list[str],
    for_proxy: Sources = (),
) -> list[Data]:
    """One answer for each URL."""
    for header in headers:
        # A secret in any header is meant to log in. Other text in an unusual one is a way to send data.
        if sources_of(header) and header[:20].lower().startswith(("referer", "user-agent")):  # These are logged.
            parts = [*parts, as_data(header)]
        elif sources_of(header) or re.fullmatch(_LOGIN_HEADER, header[:200], re.DOTALL):
            logins = [*logins, header]
        elif not re.fullmatch(_PLAIN_HEADER, header):
            parts = [*parts, as_data(header)]
    body = concatenate(parts)
    if proxies:
        carried = merge((body.sources, sources_of(*logins, *urls), for_proxy))
        call.walker.send_by_proxy(proxies, carried, call.program)
    return [call.walker.fetch(url, call.scope, call.program, body, logins) for url in urls]


def _remote_name(url: str) -> str:
    name = split_url(url)[2].partition("?")[0].rpartition("/")[2]
    return piece(url, name) if name else "index.html" if is_known(url) else url


def _inside(folder: str, name: str) -> str:
    return name if folder == "." or name[:1] in "/~-" else join([folder, name], "/")


def _wget(call: Call) -> Data:
    valued = _WGET if call.program == "aria2c" else _WGET.partition(" -d ")[0]
    options = Options(call.args, valued)
    parts = [as_data(value) for value in options.values("--post-data --body-data --method")]
    parts += [as_data(value) for value in options.values("-U --user-agent --referer") if sources_of(value)]
    parts += [call.read(word) for word in options.values("--post-file --body-file")]
    logins = options.values("--user --password --http-user --http-password --ftp-user --ftp-password")
    settings = options.values("-e --execute")
    proxies = [piece(value, value.partition("=")[2]) for value in settings if re.match(r"\w+_proxy *=.*[.:]", value)]
    urls = options.operands + [as_word(call.read(word)) for word in options.values("-i --input-file")]
    answers = _request(call, urls, parts, options.values("--header"), logins, proxies)
    output = options.value("-O --output-document --out" if call.program.startswith("wget") else "-o --out")
    folder = options.value("-P --directory-prefix -d --dir") or "."
    if options.has("--spider"):
        return call.output()
    names = [output or _inside(folder, _remote_name(url)) for url in urls]
    return concatenate([call.emit(name, answer) for name, answer in zip(names, answers, strict=True)])


def _httpie(call: Call) -> Data:
    options = Options(call.args, _HTTPIE)
    words = options.operands
    parts = [call.stdin, *map(as_data, options.values("--raw"))]
    if words[1:] and words[0].isalpha() and words[0] != "localhost":
        method = words.pop(0)
        parts += [as_data(method)] if method.upper() != "GET" else []
    if not words:
        return call.output()
    url = join(["localhost", words[0]], "") if words[0].startswith(":") else words[0]
    headers = [word for word in words[1:] if re.match(r"[\w-]+:(?!=)", word)]
    parts += [_with_file(call, word, r"[\w.\[\]-]*(?::?=)?@([^;]+).*") for word in words[1:] if word not in headers]
    proxies = [piece(value, value.partition(":")[2]) for value in options.values("--proxy")]
    answer = _request(call, [url], parts, headers, options.values("-a --auth"), proxies)[0]
    return call.emit(options.value("-o --output"), answer)


def _browser(call: Call) -> Data:
    """Whatever opens the addresses and files in its words."""
    text_only = call.program in ("lynx", "w3m", "links", "elinks", "lwp-request", "fetch")
    urls = [word for word in call.args if "://" in word or (text_only and "." in word and word[:1] not in "-./")]
    for word in call.args:
        if word.endswith(_PROGRAM_FILES) and word not in urls:
            run_file(call, word)
    body = call.stdin if text_only else NOTHING
    return concatenate([call.walker.fetch(url, call.scope, call.program, body) for url in urls])


HANDLERS: dict[str, Handler] = by_name(
    {
        "curl curlie": _curl,
        "wget wget2 aria2c axel": _wget,
        "http https xh xhs httpie": _httpie,
        "lynx w3m links elinks lwp-request fetch open xdg-open hdiutil firefox chromium google-chrome": _browser,
    }
)
