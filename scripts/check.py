"""Install what the tests need under .venv and .tools, then run the linters, the type checks and the tests.

Other arguments go to pytest.
"""

import argparse
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from environment import ROOT, create_environment, pip_install, program, run_quietly

ENVIRONMENT = ROOT / ".venv"
TOOLS = ROOT / ".tools"
NPM = shutil.which("npm") or "npm"

HOSTS = {"opencode1": "opencode-ai@1.19.6", "opencode2": "@opencode/cli@2.2.5"}
DEBIAN_PACKAGES = {"rg": "ripgrep", "shfmt": "shfmt", "chromium": "chromium", "ip": "iproute2", "tmux": "tmux"}
MODEL = "dslim/distilbert-NER"
LOOPBACK_ONLY = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--with-model", action="store_true", help="also test names with a real model (large download)")
    options, for_pytest = parser.parse_known_args()
    os.chdir(ROOT)

    print("Installing what the tests need ...", flush=True)
    with ThreadPoolExecutor() as pool:
        jobs = [pool.submit(install_python, options.with_model), pool.submit(install_node), pool.submit(install_system)]
    for job in jobs:
        job.result()

    checks = [
        [program(ENVIRONMENT, "ruff"), "check"],
        [program(ENVIRONMENT, "ruff"), "format", "--check"],
        [program(ENVIRONMENT, "lint-imports")],
        [NPM, "run", "check"],
    ]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda check: run_quietly(*check), [[program(ENVIRONMENT, "mypy")], *checks]))
    print("Linters and type checks pass.", flush=True)
    return subprocess.call([*isolation(), program(ENVIRONMENT, "pytest"), "-q", "-ra", "-n", "auto", *for_pytest])


def install_python(with_model: bool) -> None:
    create_environment(ENVIRONMENT)
    pip_install(ENVIRONMENT, "-e", ".[dev,ner]" if with_model else ".[dev]")
    if with_model:
        # The hub's client crashes on a timeout of more than 24 days, which is how some set-ups say "never".
        os.environ["HF_HUB_ETAG_TIMEOUT"] = "600"
        download = f"import huggingface_hub; huggingface_hub.snapshot_download({MODEL!r}, local_dir='.tools/ner')"
        run_quietly(program(ENVIRONMENT, "python"), "-c", download)


def install_node() -> None:
    run_quietly(NPM, "install", "--no-audit", "--no-fund")
    for folder, package in HOSTS.items():
        (TOOLS / folder).mkdir(parents=True, exist_ok=True)
        run_quietly(NPM, "install", "--no-audit", "--no-fund", "--prefix", TOOLS / folder, package)


def install_system() -> None:
    missing = [package for command, package in DEBIAN_PACKAGES.items() if not shutil.which(command)]
    if missing and shutil.which("apt-get") and os.geteuid() == 0:
        run_quietly("apt-get", "update")
        run_quietly("apt-get", "install", "--yes", "--no-install-recommends", *missing)
    elif missing:
        print(f"The tests that need these are skipped until you install them: {', '.join(missing)}.", flush=True)


def isolation() -> list[str]:
    """A network with nothing but loopback, where the system offers one."""
    works = shutil.which("unshare") and subprocess.run([*LOOPBACK_ONLY, "true"], capture_output=True).returncode == 0
    return LOOPBACK_ONLY if works else []


if __name__ == "__main__":
    sys.exit(main())
