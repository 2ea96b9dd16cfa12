"""Reads the manual's pages, and follows one as its reader would."""

import contextlib
import re
import shlex
import subprocess

from tests.process import ROOT

PAGES = [*ROOT.glob("README*.md"), *sorted(ROOT.glob("docs/*.md"))]
_SERVERS = ("scripts/run_sim.sh", "kachaka-sim serve")


def text_of(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks_of(name):
    """Each with its language."""
    return re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", text_of(name))


def first_cells(name):
    """What stands in code in the first column of its tables."""
    rows = re.findall(r"(?m)^\| (.+?) \|", text_of(name))
    return [code for row in rows for code in re.findall(r"`(.+?)`", row)]


class Reader:
    """A block that begins with a file's name is saved. A console's lines must be in the output."""

    def __init__(self, clone):
        self.folder, self._activate, self._servers = clone, "true", contextlib.ExitStack()

    def follow(self, name):
        with self._servers:
            for language, block in blocks_of(name):
                if file := re.match(r"# (\w+\.\w+)\n", block):
                    (self.folder / file[1]).write_text(block, encoding="utf-8")
                elif language == "python":
                    self.run(f"python -c {shlex.quote(block)}")
                elif language == "sh":
                    for line in block.splitlines():
                        self.type(line.partition("#")[0].strip())
                else:
                    for command, shown in re.findall(r"(?ms)^\$ ([^\n]+)\n(.*?)(?=^\$ |\Z)", block):
                        printed = " ".join(self.run(command, check=False).split())
                        for part in shown.split("...\n"):
                            assert " ".join(part.split()) in printed, (command, printed)

    def type(self, line):
        if line.startswith("source "):
            self._activate = f"source {shlex.quote(str(self.folder / line.split()[1]))}"
        elif line.startswith("cd "):
            self.folder /= line.split()[1]
        elif line in _SERVERS:
            command = ["bash", "-c", f"{self._activate} && exec {line}"]
            server = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, text=True)
            self._servers.enter_context(server)
            self._servers.callback(server.terminate)
            assert server.stdout.readline() == "kachaka-sim ready on 127.0.0.1:26400\n"
        elif line != "scripts/test.sh":  # which is what runs this
            self.run(line)

    def run(self, command, check=True):
        words = ["bash", "-c", f"{self._activate} && {command}"]
        done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True)
        assert not (check and done.returncode), done.stdout + done.stderr
        return done.stdout
