"""Commands on a robot, through the user's own ssh."""

import shlex
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple, Self

from lingodroids.errors import UserError

# ssh keeps an option's first value, so these yield to the user's options.
DEFAULTS = ("Compression=yes", "ConnectTimeout=20", "ServerAliveInterval=15")
SSH_FAILED = 255


class Ssh(NamedTuple):
    target: str
    options: Sequence[str]

    @classmethod
    def of(cls, target: str, options: str | None) -> Self:
        try:
            return cls(target, shlex.split(options or ""))
        except ValueError as error:
            raise UserError(f"--ssh: {error}. Write it as you would in a shell.") from error

    @contextmanager
    def running(self, *words: str) -> Iterator[subprocess.Popen[bytes]]:
        """The command's standard error is ours. Leave once it has ended, or to cut it off."""
        if not shutil.which("ssh"):
            raise UserError("There is no ssh on this computer. Install OpenSSH's client.")
        defaults = [f"-o{option}" for option in DEFAULTS]
        command = ["ssh", "-T", *self.options, *defaults, "--", self.target, shlex.join(words)]
        pipe = subprocess.PIPE
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe)
        with suppress(BrokenPipeError), process:  # closing stdin writes what ssh never took
            try:
                yield process
            finally:
                process.terminate()
                process.wait()
        if process.returncode == SSH_FAILED or process.returncode < 0:
            raise UserError(
                f"The connection to {self.target} failed. "
                f"Check that `{shlex.join(['ssh', *self.options, self.target])}` works, "
                "and try again."
            )
