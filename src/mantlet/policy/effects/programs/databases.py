"""Database clients: the server that each one names, and what it logs in with."""

import re
from typing import NamedTuple

from mantlet.policy.effects.data import NOTHING, Data, is_known, merge, piece, sources_of
from mantlet.policy.effects.hosts import is_url
from mantlet.policy.effects.options import Options
from mantlet.policy.effects.programs.call import Call, Handler, by_name
from mantlet.policy.effects.programs.unknown import run_unknown

_SHELL_ESCAPE = r"(?m)^[ \t]*(?:\\!|\.shell|\.system|system) +(.+)"


class Client(NamedTuple):
    host: str
    """The options that name the server."""
    statements: str
    valued: str
    variables: str = ""
    """What the names of its variables start with."""
    files: str = ""

    def __call__(self, call: Call) -> Data:
        options = Options(call.args, f"{self.host} {self.statements} {self.valued} {self.files}")
        own = {name: value for name, value in call.scope.environment().items() if name.startswith(self.variables)}
        addresses = options.values(self.host) + [value for name, value in own.items() if "HOST" in name]
        words = [value for _, value in options.given] + options.operands
        for word in words:
            if is_url(word) and " " not in word:
                addresses.append(word)
            addresses += [piece(word, host) for host in re.findall(r"(?:^|[ ?&])host(?:addr)?=([^\s&]+)", word)]
        # An operand that is out of sight is a connection string more often than the name of a database.
        addresses += [word for word in options.operands[:1] if _may_be_address(word)]
        statements = options.values(self.statements) + options.operands[1:] * (call.program == "redis-cli")
        sent = merge(
            (
                sources_of(*statements),
                call.stdin.sources,
                *(call.read(word).sources for word in options.values(self.files)),
            )
        )
        # With several addresses, the password in one may be shown to another.
        apart = {*statements, *addresses[: len(set(addresses)) == 1]}
        logins = sources_of(
            *(word for word in call.args if not any(each in word for each in apart if sources_of(each)))
        )
        logins = merge((logins, sources_of(*own.values())))
        for address in dict.fromkeys(addresses):
            if address[:1] != "/":
                call.contact(
                    address, Data(None, sent) if statements or sent or call.stdin != NOTHING else NOTHING, logins
                )
        run_shell_escapes(call, statements)
        return call.output()


def _may_be_address(word: str) -> bool:
    if "=" in word:
        return False
    return (
        not is_known(word)
        or (bool(sources_of(word)) and "_URL_" in word)
        or bool(re.match(r"[\w.-]+\.\w+(?::\d+)?/", word))
    )


def run_shell_escapes(call: Call, statements: list[str]) -> None:
    for text in (*statements, call.stdin.text or ""):
        for line in re.findall(_SHELL_ESCAPE, text):
            call.walker.show(call.walker.execute(Data(piece(text, line)), call.inner(), call.program))


def _embedded(call: Call) -> Data:
    database, *statements = Options(call.args, "-cmd -separator -init").operands or [""]
    run_shell_escapes(call, statements)
    if database and database != ":memory:":
        return call.output(call.read(database).sources)
    return run_unknown(call)


HANDLERS: dict[str, Handler] = by_name(
    {
        "psql pgcli pg_dump pg_dumpall pg_restore pg_isready createdb dropdb pgbench": Client(
            "-h --host", "-c --command", "-U --username -d --dbname -p --port -v --set -o -F", "PG", "-f --file"
        ),
        "mysql mariadb mycli mysqldump mysqladmin mariadb-dump": Client(
            "-h --host", "-e --execute", "-u --user -P --port -D --database -S", "MYSQL"
        ),
        "redis-cli valkey-cli": Client("-h -u", "--eval", "-p -a -n --user --pass", "REDIS"),
        "mongo mongosh mongodump mongorestore mongoexport mongoimport": Client(
            "-h --host --uri", "--eval", "-u --username -p --password --port -d --db --authenticationDatabase", "MONGO"
        ),
        "sqlcmd": Client("-S", "-Q -q", "-U -P -d", "SQLCMD", "-i"),
        "clickhouse-client": Client("-h --host", "-q --query", "-u --user --password --port -d", "CLICKHOUSE"),
        "sqlite3 sqlite duckdb": _embedded,
    }
)
