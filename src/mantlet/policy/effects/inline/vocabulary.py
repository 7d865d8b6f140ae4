"""The names by which each language does things. Each is a regular expression for code without its strings."""

from typing import NamedTuple


class Vocabulary(NamedTuple):
    runs: str
    deletes: str
    opens: str
    """Calls whose first argument is a file to read, unless a later one gives a mode for writing."""
    writes: str
    requests: str
    """Calls whose first argument is an address."""
    network: str
    """Any sign that the code can use the network."""
    variables: str
    """Reads of the environment. The first group holds the name, bare or as a string."""
    evaluates: str = "eval"


_NAME = r"(\x00\d+\x01|\w+)"

PYTHON = Vocabulary(
    runs=r"system|popen|Popen|getoutput|getstatusoutput|check_output|check_call|(?:subprocess|sp)\.(?:run|call)"
    r"|(?<=\x01\)\.)(?:run|call)|(?<!\.)(?:run|call)|os\.(?:exec|spawn)[lv]p?e?|pty\.spawn",
    deletes=r"rmtree|os\.(?:remove|unlink|removedirs)|(?<=\x01\)\.)(?:remove|unlink)",
    opens=r"open|dotenv_values|shutil\.(?:copy|copy2|copyfile|copytree)",
    writes=r"os\.truncate",
    requests=r"(?:requests|httpx|session|client|(?<=\x01\)))\.(?:get|post|put|patch|delete|head)|urlopen|urlretrieve"
    r"|HTTPS?Connection|create_connection|connect|connect_ex|gethostbyname|getaddrinfo|SMTP(?:_SSL)?|FTP|Telnet",
    network=r"\b(?:requests|httpx|aiohttp|urllib[23]|urlopen|urlretrieve|urllib\.request|http\.client|httplib2?|socket"
    r"|smtplib|ftplib|telnetlib|xmlrpc|paramiko|pycurl|websockets?|webbrowser|open_connection"
    r"|HTTPS?Connection|dns\.resolver)\b",
    variables=rf"\b(?:environb?|getenv|expandvars)\b(?:(?:\.get\(|\.pop\(|\.setdefault\(|\[|\() *{_NAME})?",
    evaluates=r"(?<!\.)(?:eval|exec)",
)
NODE = Vocabulary(
    runs=r"execSync|execFileSync|execFile|spawnSync|spawn|exec|execa|Deno\.Command",
    deletes=r"rmSync|rmdirSync|unlinkSync|rm|rmdir|unlink|rimraf|removeSync|emptyDirSync|Deno\.remove",
    opens=r"readFileSync|readFile|createReadStream|readTextFile|readTextFileSync|Bun\.file|copyFileSync|cpSync",
    writes=r"writeFileSync|writeFile|appendFileSync|appendFile|createWriteStream|writeTextFile|Bun\.write",
    requests=r"fetch|(?:https?|axios|got|(?<=\x01\)))\.(?:get|request|post|put|patch|delete)|axios|got|WebSocket",
    network=r"\b(?:fetch|axios|WebSocket|XMLHttpRequest|sendBeacon|Deno\.connect|(?:https?|net|tls|dns)\.(?=[a-zS]))"
    r"|<(?:node:)?(?:https?|http2|net|tls|dns|dgram|axios|node-fetch|undici|got|ws|superagent|nodemailer)>",
    variables=rf"\b(?:process|Deno|Bun)\.env\b(?:(?:\.get\(|\.|\[) *{_NAME})?",
    evaluates=r"eval|Function|runInThisContext|runInNewContext|(?<=\.)then(?=\(eval)",
)
PERL = Vocabulary(
    runs=r"system|exec|readpipe",
    deletes=r"unlink|rmtree|remove_tree",
    opens=r"open|read_file",
    writes=r"write_file",
    requests=r"get|getstore|getprint|post|post_form|inet_aton|gethostbyname",
    network=r"\b(?:LWP|HTTP::Tiny|IO::Socket|Socket|Net::\w+|Mojo::UserAgent|socket)\b",
    variables=rf"[$%]ENV\b(?:\{{{_NAME})?",
)
RUBY = Vocabulary(
    runs=r"system|exec|spawn|IO\.popen|Open3\.\w+",
    deletes=r"rm_rf|rm_r|rm_f|FileUtils\.rm|remove_dir|remove_entry(?:_secure)?|File\.(?:delete|unlink)",
    opens=r"(?:File|IO)\.(?:read|readlines|open|binread|foreach)",
    writes=r"(?:File|IO)\.write",
    requests=r"Net::HTTP\.\w+|URI\.open|TCPSocket\.(?:new|open)|(?:HTTParty|Faraday|RestClient)\.\w+",
    network=r"\b(?:Net::\w+|TCPSocket|UDPSocket|URI\.open|HTTParty|Faraday|RestClient|Resolv)\b|<(?:open-uri|socket)>",
    variables=rf"\bENV\b(?:(?:\.fetch\(|\[) *{_NAME})?",
)
PHP = Vocabulary(
    runs=r"system|exec|shell_exec|passthru|popen|proc_open",
    deletes=r"unlink",
    opens=r"file_get_contents|fopen|readfile|file",
    writes=r"file_put_contents",
    requests=r"curl_init|fsockopen|stream_socket_client|gethostbyname|(?:file_get_contents|fopen|readfile|file)",
    network=r"\b(?:curl_init|p?fsockopen|stream_socket_client|socket_create|gethostbyname|dns_get_record|mail)\b|<http>",
    variables=rf"(?:\bgetenv|\$_ENV|\$_SERVER)\b(?:[\[(] *{_NAME})?",
)
OTHER = Vocabulary(
    runs=r"os\.execute|io\.popen|system2?|shell script|exec|spawn",
    deletes=r"os\.remove|unlink",
    opens=r"io\.open|readLines",
    writes=r"writeLines",
    requests=r"download\.file|url|request|http\.(?:Get|Post)|URI\.create",
    network=r"\b(?:socket|download\.file|httr|java\.net)\b|<(?:socket(?:\.http)?|net(?:/\w+)?)>",
    variables=rf"\b(?:[gG]etenv|LookupEnv|Environ)\b(?:\( *{_NAME})?",
)
VOCABULARIES = {"python": PYTHON, "node": NODE, "perl": PERL, "ruby": RUBY, "php": PHP}

DECODES = (
    r"b(?:16|32|64|85)decode|decodebytes|unhexlify|fromhex|codecs\.decode|decompress|marshal\.loads|\batob\b"
    r"|fromCharCode|base64_decode|decode_base64|decode64|gzinflate|str_rot13|hex2bin|\bpack\b|\bchr\b|<(?:base64|hex)>"
)
DISGUISES = (
    r"\[[^]\[\n:]{0,20}:[^]\[\n]{0,20}\]|\b(?:reversed?|strrev|ord|charCodeAt|b(?:16|32|85)encode|encodebytes"
    r"|codecs\.encode|compress|translate|swapcase|upper|lower|to(?:Upper|Lower)Case|upcase|downcase|uc|lc|unpack"
    r"|str_rot13|slice|substr|substring|chars|each_char|str_split|wrap|tr)\b|\.join\((?:open|os\.|sys\.|[a-z]\w*\))"
    r"|\blist\((?:open|os\.)|\bfor \w+ in (?:os\.(?:environ\[|getenv)|open\([^)]*\)\.read\(\)(?!\.))|\*os\.env"
    r"|\.hex\(|hexlify|bin2hex|\.toString\(<hex>|Buffer\.from\([^()]*\)(?!\.to)|\by/|\.bytes\b"
    r"|\[\.\.\.|\.split\(<>\)|\bsplit *\(?//|\bs/\(?\.|\.replace(?:All)?\(<\w?>"
)
PRINTS_IN_PYTHON = r"print(?!\(<[^<>]*>\))|std(?:out|err)|\b(?:raise|assert|exit|log\w*|subprocess|system)\b"
TAKES_VALUES = r"(?i)\b(?:items|values|entries|str|repr|dumps|stringify|each)\b|(?:environ|env)[\[{][$a-z]"
"""Without one of these, code that looks at the whole environment works on its names."""
HARMLESS_SLICE = r"(?:\[0?:|\b(?:slice|substr|substring)\(0, *)(?:[0-4]|[2-9]\d\d|\d{4,})[])]"
"""It shows next to nothing, or only keeps the output short."""
SETS_ADDRESS = (
    r"(?:url|uri|endpoint|host|dsn|_base|server|prox\w+) *[=:] *|proxies *= *\{\x00\d+\x01: *"
    r"|(?:connect|engine|client|from_url|pool|read_\w+|download\w*|load\w*)\( *|request\(\x00\d+\x01, *"
)
