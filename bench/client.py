"""Just enough of a language client to time a server."""

import json
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, cast

Message = dict[str, Any]


class Session:
    """Starts a server in `root` and opens one file. `first` is the seconds until that file's first diagnostics."""

    def __init__(self, command: list[str], env: dict[str, str], root: Path, name: str, settings: Message) -> None:
        self.uri, self.settings, self.version = (root / name).as_uri(), settings, 0
        text = (root / name).read_text(encoding="utf-8")
        started = time.perf_counter()
        self.process = subprocess.Popen(command, cwd=root, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        folders = [{"uri": root.as_uri(), "name": root.name}]
        capabilities = {"workspace": {"configuration": True, "workspaceFolders": True}}
        self.request("initialize", {"rootUri": root.as_uri(), "workspaceFolders": folders, "capabilities": capabilities})
        self.send({"method": "initialized", "params": {}})
        document = {"uri": self.uri, "languageId": "yaml", "version": 0, "text": text}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": document}})
        self.until(self.is_diagnostics)
        self.first = time.perf_counter() - started

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def send(self, message: Message) -> None:
        body, stdin = json.dumps({"jsonrpc": "2.0"} | message).encode(), cast(IO[bytes], self.process.stdin)
        stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        stdin.flush()

    def until(self, is_wanted: Callable[[Message], bool]) -> Message:
        stdout = cast(IO[bytes], self.process.stdout)
        while header := stdout.readline():
            while stdout.readline().strip():
                pass
            message: Message = json.loads(stdout.read(int(header.split(b":")[1])))
            if "method" in message and "id" in message:
                items = (message.get("params") or {}).get("items")
                self.send({"id": message["id"], "result": items and [self.settings.get(i.get("section"), {}) for i in items]})
            elif is_wanted(message):
                return message
        raise SystemExit(f"{self.process.args!r} ended before it answered")

    def request(self, method: str, params: Message) -> Any:
        self.send({"id": 1, "method": method, "params": params})
        return self.until(lambda message: message.get("id") == 1).get("result")

    def is_diagnostics(self, message: Message) -> bool:
        return message.get("method") == "textDocument/publishDiagnostics" and message["params"]["uri"] == self.uri

    def edit(self, line: int, mistake: str, telltale: str) -> float:
        """Inserts `mistake` as a line, or takes it away again, and times the diagnostics that show this."""
        self.version += 1
        is_adding = self.version % 2 == 1
        start, end = ({"line": at, "character": 0} for at in (line, line if is_adding else line + 1))
        change = {"range": {"start": start, "end": end}, "text": mistake + "\n" if is_adding else ""}
        started = time.perf_counter()
        document = {"uri": self.uri, "version": self.version}
        self.send({"method": "textDocument/didChange", "params": {"textDocument": document, "contentChanges": [change]}})
        self.until(lambda message: self.is_diagnostics(message) and (telltale in json.dumps(message["params"])) == is_adding)
        return time.perf_counter() - started

    def show_lenses(self) -> None:
        for lens in self.request("textDocument/codeLens", {"textDocument": {"uri": self.uri}}) or []:
            if "command" not in lens:
                self.request("codeLens/resolve", lens)

    def settled_work(self) -> float:
        """The seconds of processor time that all of the server's threads have used, once they have come to rest."""
        used, earlier = 0.0, -1.0
        while used - earlier > 0.002:
            time.sleep(0.4)
            clock = (~self.process.pid << 3) | 2  # What clock_getcpuclockid gives on Linux.
            used, earlier = time.clock_gettime(clock), used
        return used

    def peak_memory(self) -> float:
        """The most resident memory so far, in MiB."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024
