#!/usr/bin/env python3
"""Leaves the server running through 10,000 edits and storms of file changes, and watches its memory and its watches.

usage: editors/tests/long_session.py PROGRAM

It reads /proc, so it needs Linux. It takes minutes, which is why `cargo test` leaves it out.
"""

import contextlib
import json
import os
import queue
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

EDITS = 10_000
# What the allocator may still gain once it has seen each kind of work.
MOST_GROWTH = 1.25

MODE = "  - {{ slug: m{0}, name: M{0}, roleDefinition: You do job {0}., whenToUse: For job {0}., groups: [read] }}\n"
RULE = ".roo/rules/000.md"


class Server:
    def __init__(self, command, root):
        self.root, self.diagnostics, self.log, self.inbox, self.version = root, {}, [], queue.Queue(), 0
        env = os.environ | {"HOME": str(root.parent / "home"), "XDG_CONFIG_HOME": ""}
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env)
        threading.Thread(target=self.listen, daemon=True).start()
        self.request("initialize", {"rootUri": root.as_uri(), "capabilities": {}})
        self.send("initialized", {})

    def listen(self):
        while header := self.process.stdout.readline():
            self.process.stdout.readline()
            self.inbox.put(json.loads(self.process.stdout.read(int(header.split(b":")[1]))))

    def send(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def until(self, holds):
        while True:
            message = self.inbox.get(timeout=60)
            if message.get("method") == "textDocument/publishDiagnostics":
                self.diagnostics[message["params"]["uri"]] = [item["code"] for item in message["params"]["diagnostics"]]
            elif message.get("method") == "window/logMessage":
                self.log.append(message["params"]["message"])
            if holds(message):
                return

    def request(self, method, params):
        self.send(method, params, id=1)
        self.until(lambda message: "result" in message)

    def uri(self, name):
        return (self.root / name).as_uri()

    def open(self, name):
        text = (self.root / name).read_text()
        document = {"uri": self.uri(name), "languageId": "", "version": 0, "text": text}
        self.send("textDocument/didOpen", {"textDocument": document})

    def edit(self, name, line, column, text):
        """Types over one character, and waits for that version's diagnostics."""
        self.version += 1
        place = {"start": {"line": line, "character": column}, "end": {"line": line, "character": column + 1}}
        document = {"uri": self.uri(name), "version": self.version}
        changes = [{"range": place, "text": text}]
        self.send("textDocument/didChange", {"textDocument": document, "contentChanges": changes})
        self.until(lambda message: message.get("params", {}).get("version") == self.version)

    def catch_up(self):
        """Returns once the server has seen a file come and go, and so everything before it."""
        marker = ".roo/rules/marker.md"
        write(self.root, marker, "")
        self.until(lambda _: self.diagnostics.get(self.uri(marker)))
        (self.root / marker).unlink()
        self.until(lambda _: not self.diagnostics[self.uri(marker)])

    def memory(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"RssAnon:\s+(\d+)", status)[1]) / 1024

    def watches(self):
        count = 0
        for file in Path(f"/proc/{self.process.pid}/fdinfo").iterdir():
            with contextlib.suppress(FileNotFoundError):
                count += file.read_text().count("inotify wd:")
        return count

    def stop(self):
        self.process.stdin.close()
        assert self.process.wait(10) == 0


def write(root, name, text):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(text)


def check_out(root, branch):
    """Replaces the rules and the sources, as a switch of branches does."""
    for folder in (".roo/rules-m1", "src"):
        shutil.rmtree(root / folder, ignore_errors=True)
    for number in range(100):
        write(root, f".roo/rules-m1/{number:03}-{branch}.md", f"Rule {number} of branch {branch}.\n")
    for number in range(500):
        write(root, f"src/{branch}-{number % 25}/{number}.py", f"first = {branch}\nsecond = {number}\nthird = 3\n")


def make_workspace(root):
    (root.parent / "home").mkdir()
    write(root, ".gitignore", "node_modules/\n")
    write(root, ".roomodes", "customModes:\n" + "".join(MODE.format(number) for number in range(30)))
    write(root, RULE, "Be brief.\n")
    write(root, ".rooroo/tasks/ROO#A/context.md", "Fix this:\n\n```\nfirst = 0\nsecond = 7\nthird = 3\n```\n")
    check_out(root, 0)


def work(server, period):
    """A tenth of the session: edits with an editor's requests among them, an install, and a switch of branches."""
    for number in range(EDITS // 20):
        server.edit(".roomodes", 1, 22, "abc"[number % 3])
        server.edit(RULE, 0, 0, "abc"[number % 3])
        if number % 25 == 0:
            server.request("textDocument/codeLens", {"textDocument": {"uri": server.uri(".roomodes")}})
    for number in range(1000):
        write(server.root, f"node_modules/{period}-{number // 4}/lib/{number}.js", "")
        write(server.root, f".git/objects/{number % 100}/{period}-{number}", "")
    check_out(server.root, period)
    server.catch_up()


def long_session(program, root):
    server = Server([program], root)
    for name in (".roomodes", RULE):
        server.open(name)
    server.request("workspace/executeCommand", {"command": "roo-ls.preview", "arguments": [{"mode": "m1"}]})
    samples = []
    print("edits  heap MiB  watches")
    for period in range(1, 11):
        work(server, period)
        samples.append((server.memory(), server.watches()))
        print(f"{period * EDITS // 10:5}  {samples[-1][0]:8.1f}  {samples[-1][1]:7}", flush=True)
    server.stop()

    folders = [at for at in root.rglob("*") if at.is_dir() and not {".git", "node_modules"} & set(at.parts)]
    # Beside those there are the root and the home folder.
    assert samples[-1][1] == len(folders) + 2, "each folder that matters has one watch"
    early, late = (max(memory for memory, _ in part) for part in (samples[:4], samples[-3:]))
    assert late <= early * MOST_GROWTH, "the memory grows"
    assert not server.log, server.log


def without_watches(program, root):
    """Gives the server a user namespace of its own, in which it may have three watches."""
    limited = ["unshare", "--map-root-user", "sh", "-c", 'echo 3 >/proc/sys/user/max_inotify_watches && exec "$0"']
    if not shutil.which("unshare") or subprocess.run([*limited, "true"], stderr=subprocess.DEVNULL).returncode != 0:
        return print("skipped: running out of watches, since this system allows no user namespace")
    server = Server([*limited, program], root)
    server.until(lambda _: server.log)
    assert "polled" in server.log[0] and server.watches() <= 3
    write(root, ".roo/rules-m1/empty.md", "")
    server.until(lambda _: server.diagnostics.get(server.uri(".roo/rules-m1/empty.md")))
    server.stop()
    print("out of watches, it polls")


def main():
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    program = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve() / "workspace"
        make_workspace(root)
        long_session(program, root)
        without_watches(program, root)


if __name__ == "__main__":
    main()
