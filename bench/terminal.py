"""Drives earwitness in a pseudo-terminal, with its sound sent to a FIFO."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time
from pathlib import Path

DEADLINE_S = 120


class Session:
    def __init__(self, command: list[str], scratch: Path) -> None:
        fifo, alsa = scratch / "sound", scratch / "alsa.conf"
        fifo.unlink(missing_ok=True)
        os.mkfifo(fifo)
        alsa.write_text(f'pcm.!default {{ type file; slave.pcm {{ type null }}; file "{fifo}"; format "raw" }}')
        self.sound = os.open(fifo, os.O_RDWR | os.O_NONBLOCK)
        self.screen, child = pty.openpty()
        fcntl.ioctl(child, termios.TIOCSWINSZ, struct.pack("4H", 36, 120, 0, 0))
        environment = {**os.environ, "ALSA_CONFIG_PATH": str(alsa), "LC_ALL": "C.UTF-8", "TERM": "xterm-256color"}
        self.since = time.perf_counter()
        self.process = subprocess.Popen(command, stdin=child, stdout=child, env=environment, start_new_session=True)
        os.close(child)

    def press(self, keys: str) -> None:
        """Lets the screen settle first, and restarts the clock."""
        settled = time.perf_counter() + 0.05
        while select.select([self.screen], [], [], max(0.0, settled - time.perf_counter()))[0]:
            os.read(self.screen, 1 << 16)
        self.since = time.perf_counter()
        os.write(self.screen, keys.encode())

    def _ms_until(self, source: int, wanted: bytes | None) -> float:
        seen = b""
        while ready := select.select([self.screen, self.sound], [], [], DEADLINE_S)[0]:
            for file in ready:
                data = os.read(file, 1 << 16)
                seen = seen[-64:] + data if file == source else seen
            if wanted in seen if wanted else seen.strip(b"\0"):
                return (time.perf_counter() - self.since) * 1000
        raise TimeoutError(wanted)

    def ms_until_text(self, text: str) -> float:
        return self._ms_until(self.screen, text.encode())

    def ms_until_sound(self) -> float:
        return self._ms_until(self.sound, None)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.screen)
        os.close(self.sound)
