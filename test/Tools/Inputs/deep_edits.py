"""Prints what an editor sends as it opens a deep file, mends it, and makes it deep again."""

import json

DEEP = "// größe\n#a = " + "[" * 3_000_000
URI = "file:///deep.mlir"


def send(method: str, params: object = None, **more: int) -> None:
    message = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more})
    print(f"Content-Length: {len(message)}\r\n\r\n{message}", end="")


send("initialize", {"capabilities": {}}, id=0)
opened = {"uri": URI, "languageId": "mlir", "version": 1, "text": DEEP}
send("textDocument/didOpen", {"textDocument": opened})
for version, text in ((2, "#a = []"), (3, DEEP)):
    document = {"uri": URI, "version": version}
    send("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})
send("shutdown", id=1)
send("exit")
