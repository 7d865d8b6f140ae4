"""Encoders, compressors, ciphers and archivers."""

import binascii
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import pairwise

from mantlet.policy.effects import paths
from mantlet.policy.effects.data import NOTHING, Data, Sources, disguise, is_known, merge
from mantlet.policy.effects.model import Source
from mantlet.policy.effects.options import Options
from mantlet.policy.effects.programs.call import Call, Handler, by_name
from mantlet.policy.effects.programs.filters import changed
from mantlet.policy.effects.programs.unknown import run_unknown

_ENDINGS = {"gz": "gzip gunzip pigz", "bz2": "bzip2 bunzip2", "xz": "xz unxz", "zst": "zstd unzstd", "lz4": "lz4"}


def decoded(data: Data, program: str, text: str | None = None) -> Data:
    return Data(text, (*disguise(data.sources, program), Source("decoded", program)))


def _base(call: Call) -> Data:
    options = Options(call.args, "-w --wrap -b -o --output -i" if "-i" in call.args[:-1] else "-w --wrap -b -o")
    data = call.read_all(options.operands + [word for word in options.values("-i") if word[:1] not in "-"])
    if options.has("-d -D --decode") or call.program == "uudecode":
        output = decoded(data, call.program, _from_base64(data.text) if call.program == "base64" else None)
    elif call.program == "base64" and options.value("-w --wrap -b") == "0" and data.text is not None:
        output = Data(None, data.sources)  # Masking knows a secret's base64, as long as no line break cuts it.
    else:
        output = changed(data, call.program)
    return call.emit(options.value("-o --output"), output)


def _from_base64(text: str | None) -> str | None:
    with suppress(ValueError):
        return binascii.a2b_base64(text).decode() if text and is_known(text) else None
    return None


def _xxd(call: Call) -> Data:
    reverses = any(word.startswith("-r") for word in call.args)
    operands = Options([word for word in call.args if word not in ("-ps", "-plain")], "-c -g -l -s -o").operands
    data = call.read_all(operands[:1])
    return call.emit(next(iter(operands[1:]), None), decoded(data, "xxd") if reverses else changed(data, "xxd"))


def _compress(call: Call) -> Data:
    options = Options(call.args, "-S -o -T")
    expands = options.has("-d --decompress") or "un" in call.program or call.program.endswith("cat")
    if not options.operands or options.has("-c --stdout -o") or call.program.endswith("cat"):
        data = call.read_all(options.operands)
        return call.emit(options.value("-o"), Data(None, data.sources) if expands else changed(data, call.program))
    ending = next((ending for ending, programs in _ENDINGS.items() if call.program in programs.split()), "z")
    for word in options.operands:
        data = call.read(word, recursive=options.has("-r"))
        call.write(word.rpartition(".")[0] or word if expands else f"{word}.{ending}", changed(data, call.program))
    return NOTHING


def _cipher(call: Call) -> Data:
    """gpg and age."""
    options = Options(call.args, "-o --output -r --recipient -u -i --passphrase --passphrase-file --keyring --homedir")
    if not options.has("-c -e -d --symmetric --encrypt --decrypt --enarmor --dearmor --store -r -p"):
        return call.emit(options.value("-o --output"), call.output())
    data = call.read_all(options.operands)
    output = options.value("-o --output")
    if options.has("-d --decrypt"):
        return call.emit(output, decoded(data, call.program) if data.text else Data(None, data.sources))
    if output is None and options.operands and call.program.startswith("gpg"):
        output = options.operands[0] + (".asc" if options.has("-a --armor") else ".gpg")
    return call.emit(output, changed(data, call.program))


def _openssl(call: Call) -> Data:
    args = call.args
    value = dict(pairwise(args)).get
    command = args[0] if args else ""
    if command == "s_client":
        address = value("-connect") or value("-host") or args[-1]
        return call.walker.connect(address, call.scope, call.program, call.stdin)
    if command in ("dgst", "sha256", "sha1", "md5", "rand", "x509", "req", "verify", "passwd", "version"):
        return call.emit(value("-out"), call.output())
    if not (command in ("enc", "base64", "rsautl", "pkeyutl", "smime") or command.startswith(("aes", "des"))):
        if (key := value("-in")) and "-pubout" not in args and "-noout" not in args:
            return call.emit(value("-out"), changed(call.read(key), "openssl"))
        return call.emit(value("-out"), run_unknown(call))
    data = call.read(value("-in") or "-")
    return call.emit(value("-out"), decoded(data, "openssl") if "-d" in args else changed(data, "openssl"))


def pack(call: Call, words: list[str], excluded: list[str]) -> Data:
    """The content of files and folders, less the `.env` files if a pattern leaves those out."""
    sources = call.read_all(words, recursive=True).sources
    if any(
        fnmatchcase(".env", pattern[:200].rpartition("/")[2] or "/") for pattern in excluded if pattern[-2:] != "/*"
    ):
        sources = tuple(
            source._replace(name=f"{source.name}{paths.BELOW}[!.]*") if paths.is_folder(source.name) else source
            for source in sources
        )
    return Data(None, sources)


def unpack(call: Call, folder: str, sources: Sources) -> None:
    path = call.walker.locate(folder, call.scope)
    call.walker.unpacked[path] = merge((call.walker.unpacked.get(path, ()), sources))


def _tar(call: Call) -> Data:
    args = list(call.args)
    if args and args[0][:1] != "-":
        args[0] = "-" + args[0].replace("f", "") + "f" * ("f" in args[0])
    valued = "-f --file -C --directory --exclude -X -T --files-from -I --to-command --checkpoint-action --transform"
    options = Options(args, valued + " --strip-components --use-compress-program")
    for line in options.values("--to-command -I --use-compress-program --checkpoint-action"):
        call.shell(line.removeprefix("exec="))
    archive, folder = options.value("-f --file") or "-", options.value("-C --directory") or "."
    if options.has("-c -r -u --create --append"):
        members = [word if word[:1] in "/~$" or folder == "." else f"{folder}/{word}" for word in options.operands]
        if listing := options.value("-T --files-from"):
            members += (call.read(listing).text or ".").split()
        data = changed(pack(call, members, options.values("--exclude")), "tar")
        if options.has("--remove-files"):
            for word in members:
                call.delete(word, recursive=True)
        return call.emit(archive, data)
    data = call.read(archive)
    if options.has("-O --to-stdout"):
        return Data(None, data.sources)
    if options.has("-x --extract"):
        unpack(call, folder, data.sources)
    return call.output()


def _zip(call: Call) -> Data:
    args = list(call.args)
    split = args.index("-x") if "-x" in args else len(args)
    operands = Options(args[:split], "-P --password").operands
    if call.program != "zip":
        if operands[:1] != ["a"]:
            return run_unknown(call)
        operands = operands[1:]
    if not operands:
        return changed(call.stdin, call.program)
    archive = operands[0] if "." in operands[0] or operands[0] == "-" else f"{operands[0]}.zip"
    data = changed(pack(call, operands[1:], args[split:]), call.program)
    if "-sdel" in args or (call.program == "zip" and Options(args).has("-m --move")):
        for word in operands[1:]:
            call.delete(word, recursive=True)
    return call.emit(archive, data)


def _unzip(call: Call) -> Data:
    options = Options(call.args, "-d -P")
    data = call.read_all(options.operands[:1])
    if options.has("-p -c"):
        return Data(None, data.sources)
    unpack(call, options.value("-d") or ".", data.sources)
    return call.output()


HANDLERS: dict[str, Handler] = by_name(
    {
        "base64 base32 basenc base58 uuencode uudecode": _base,
        "xxd": _xxd,
        " ".join(_ENDINGS.values()) + " zcat gzcat bzcat xzcat zstdcat brotli compress lzma": _compress,
        "gpg gpg2 age rage": _cipher,
        "openssl": _openssl,
        "tar bsdtar": _tar,
        "zip 7z 7za 7zz rar": _zip,
        "unzip": _unzip,
    }
)
