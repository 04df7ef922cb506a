"""Drives an installed Firefox through Marionette, its own protocol. Playwright drives only its own build of Firefox."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import time

# Any free port will do, and the browser has no reason to look up a host.
PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "network.connectivity-service.enabled": False}
# Firefox would otherwise fall back on the machine's own sound card.
PREFERENCES["media.cubeb.backend"] = "pulse-rust"
PATIENCE_S = 120


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE_S
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return found


class Firefox:
    def __init__(self, stream):
        self.stream = stream
        self.receive()
        self.send("WebDriver:NewSession")

    def receive(self):
        """A message is its length in bytes, a colon and JSON."""
        length = b""
        while (byte := self.stream.read(1)) != b":":
            assert byte, "Firefox closed the connection"
            length += byte
        return json.loads(self.stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 1, command, parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert error is None, error
        return result.get("value")

    def open(self, file):
        self.send("WebDriver:Navigate", url=file.as_uri())

    def click(self, selector):
        (element,) = self.send("WebDriver:FindElement", using="css selector", value=selector).values()
        self.send("WebDriver:ElementClick", id=element)

    def evaluate(self, expression):
        return self.send("WebDriver:ExecuteScript", script=f"return {expression}", args=[])

    def wait_until(self, expression):
        return wait_for(lambda: self.evaluate(expression), expression)


@contextlib.contextmanager
def running(command, environment):
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        yield
    finally:
        process.terminate()
        process.wait()


def environment_in(home):
    """Its only sound server is the one that `sound_device` starts, so the machine's own stays quiet."""
    folders = dict.fromkeys(["HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"], str(home))
    return {"PATH": os.environ["PATH"], **folders, "PULSE_SERVER": f"unix:{home}/pulse.sock"}


@contextlib.contextmanager
def sound_device(home):
    """A PulseAudio server with no sound card. It gives the file that gets all that is played, as 16-bit samples."""
    environment, heard = environment_in(home), home / "heard.raw"
    modules = ["module-null-sink", f"module-native-protocol-unix auth-anonymous=1 socket={home}/pulse.sock"]
    server = ["pulseaudio", "-n", "--exit-idle-time=-1", *(f"--load={module}" for module in modules)]
    recorder = ["parec", "--device=null.monitor", "--format=s16ne", "--latency-msec=100", heard]
    with running(server, environment):
        wait_for((home / "pulse.sock").exists, "PulseAudio to start")
        with running(recorder, environment):
            yield heard


@contextlib.contextmanager
def launch(home):
    """Headless, with a new profile in `home`."""
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "Firefox is not installed"
    (home / "user.js").write_text("".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in PREFERENCES.items()))
    with running([program, "--headless", "--marionette", "--no-remote", "--profile", home], environment_in(home)):
        port_file = home / "MarionetteActivePort"
        port = int(wait_for(lambda: port_file.exists() and port_file.read_text(), "Firefox to start"))
        with socket.create_connection(("127.0.0.1", port), PATIENCE_S) as connection:
            yield Firefox(connection.makefile("rwb"))
