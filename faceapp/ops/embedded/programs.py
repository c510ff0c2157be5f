"""Install the servers' programs from conda-forge, once for all of this user's data folders."""

import asyncio
import fcntl
import os
import subprocess
import sys
from pathlib import Path

import platformdirs

from faceapp.ops.errors import SetupError

POSTGRES_MAJOR = "18"
# ICU is pinned because it decides the order of text, and so of every index on text.
PACKAGES = [f"postgresql {POSTGRES_MAJOR}.*", "pgvector 0.8.*", "icu 78.*", "valkey-server 9.*"]

# Root runs the servers as another user, who cannot enter root's home.
CACHE = Path("/var/cache/adsum") if os.geteuid() == 0 else platformdirs.user_cache_path("adsum")
PREFIX = CACHE / f"servers-{POSTGRES_MAJOR}"
COMPLETE = PREFIX / "complete"


def program(name: str) -> str:
    """The path of one of the programs, installing them first if need be."""
    if not COMPLETE.exists():
        # In a process of its own, so that the solver's memory goes back and the umask stays ours.
        installer = subprocess.run(
            [sys.executable, "-m", __name__], umask=0o022, stderr=subprocess.PIPE, text=True
        )
        if not COMPLETE.exists():
            reason = installer.stderr.strip().rpartition("\n")[2]
            raise SetupError(
                f"PostgreSQL and Valkey could not be installed from conda-forge into {PREFIX} ({reason}). "
                "Check the network, or name your own servers in ADSUM_DATABASE_URL and ADSUM_BROKER_URL."
            )
    return str(PREFIX / "bin" / name)


async def _install() -> None:
    import rattler

    sys.stdout.write("Installing PostgreSQL and Valkey (about 55 MB, only this once)...\n")
    sys.stdout.flush()
    records = await rattler.solve(["conda-forge"], PACKAGES, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, PREFIX, cache_dir=CACHE / "packages", show_progress=False)
    COMPLETE.touch()


if __name__ == "__main__":
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "servers.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not COMPLETE.exists():
            asyncio.run(_install())
    # rattler's threads can crash the interpreter as it shuts down.
    os._exit(0)
