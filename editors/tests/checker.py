"""Stands in for a Python language server: it has one complaint about line 3 of every file."""

import json
import sys


def send(message):
    body = json.dumps({"jsonrpc": "2.0"} | message).encode()
    sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    sys.stdout.buffer.flush()


while header := sys.stdin.buffer.readline():
    sys.stdin.buffer.readline()
    message = json.loads(sys.stdin.buffer.read(int(header.split(b":")[1])))
    if message.get("method") == "textDocument/didOpen":
        place = {"start": {"line": 2, "character": 0}, "end": {"line": 2, "character": 17}}
        problem = {"range": place, "message": "charge is not defined", "source": "checker", "severity": 1}
        params = {"uri": message["params"]["textDocument"]["uri"], "diagnostics": [problem]}
        send({"method": "textDocument/publishDiagnostics", "params": params})
    elif "id" in message:
        send({"id": message["id"], "result": {"capabilities": {"textDocumentSync": 1}}})
