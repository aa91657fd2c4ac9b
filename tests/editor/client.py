"""An editor, as far as `derive server` can tell."""

import json
import queue
import subprocess
import sys
import threading
from itertools import count

from derive.source import Source

PATIENCE = 120  # seconds, so that a server that hangs fails its test


class Client:
    def __init__(self, folder, *options, **capabilities):
        self.process = subprocess.Popen(
            [sys.executable, "-m", "derive", "server", *options],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=folder,
        )
        self.inbox, self.numbers, self.published = queue.Queue(), count(1), []
        threading.Thread(target=self._listen, daemon=True).start()
        self.request("initialize", processId=None, rootUri=None, capabilities=capabilities)
        self.notify("initialized")

    def _listen(self):
        with self.process.stdout as output:
            while header := output.readline():
                while output.readline().strip():
                    pass
                self.inbox.put(json.loads(output.read(int(header.split(b":")[1]))))
        self.inbox.put(None)

    def send(self, *bodies):
        self.process.stdin.write(b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(b), b) for b in bodies))
        self.process.stdin.flush()

    def notify(self, method, **params):
        self.send(message(method, params))

    def request(self, method, **params):
        self.send(message(method, params or None, id=(number := next(self.numbers))))
        return self._await(lambda found: found.get("id") == number)

    def _await(self, is_wanted):
        while found := self.inbox.get(timeout=PATIENCE):
            if found.get("method") == "textDocument/publishDiagnostics":
                self.published.append(found["params"])
            if is_wanted(found):
                return found
        raise AssertionError("the server has ended")

    def diagnostics(self, uri, version):
        def is_wanted(found):
            params = found.get("params", {})
            return params.get("uri") == uri and params.get("version") == version

        return self._await(is_wanted)["params"]["diagnostics"]

    def open(self, uri, text, language=""):
        item = {"uri": uri, "languageId": language, "version": 0, "text": text}
        self.notify("textDocument/didOpen", textDocument=item)
        return self.diagnostics(uri, 0)

    def change(self, uri, *texts):
        """They are sent at once, as if typed. The diagnostics are those of the last."""
        changes = [
            {"textDocument": {"uri": uri, "version": next(self.numbers)}, "contentChanges": [{"text": text}]}
            for text in texts
        ]
        self.send(*(message("textDocument/didChange", change) for change in changes))
        return self.diagnostics(uri, changes[-1]["textDocument"]["version"])

    def actions(self, uri, span):
        params = {"textDocument": {"uri": uri}, "range": span, "context": {"diagnostics": []}}
        return {one["title"]: one for one in self.request("textDocument/codeAction", **params)["result"]}

    def stop(self):
        with self.process.stdin:
            self.request("shutdown")
            self.send(message("exit", None))
            return self.process.wait(PATIENCE)


def message(method, params, **more):
    return json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()


def offset(text, position):
    start = Source("", text).line_starts[position["line"]]
    return start + len(text[start:].encode("utf-16-le")[: 2 * position["character"]].decode("utf-16-le"))


def covered(text, span):
    return text[offset(text, span["start"]) : offset(text, span["end"])]


def applied(text, action):
    (edits,) = action["edit"]["changes"].values()
    spans = [(*(offset(text, e["range"][end]) for end in ("start", "end")), e["newText"]) for e in edits]
    for start, end, new in sorted(spans, reverse=True):
        text = text[:start] + new + text[end:]
    return text
