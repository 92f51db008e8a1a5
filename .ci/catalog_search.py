#!/usr/bin/env python3
"""Measures how often a catalog's search puts the right operation among its first five results.

usage: catalog_search.py MCPGEN SPECS_FOLDER [REQUESTS_FILE]

Each line of the requests file is a spec's file name, a request in plain words, and the id of the operation that
answers it. The labels are model-labelled. The ranking was tuned on the default file, and never on
catalog-requests-unseen.tsv, which therefore says more about a new API.
"""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

INTENTS = '[server]\nname = "search"\n\n[[expose]]\naccess = "write"\ncatalog = true\n'
FIRST = 5
LEAST_RATE = 0.9


class Server:
    """A catalog served over stdio."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process
        client = {"name": "catalog-search", "version": "1"}
        self.ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self.send({"method": "notifications/initialized"})

    def send(self, message: dict[str, object]) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def ask(self, method: str, params: dict[str, object]) -> Any:
        self.send({"id": 1, "method": method, "params": params})
        line = self.process.stdout.readline() if self.process.stdout else ""
        if not line:
            sys.exit("the server ended without an answer")
        return json.loads(line)["result"]

    def call(self, tool: str, **arguments: str) -> Any:
        result = self.ask("tools/call", {"name": tool, "arguments": arguments})
        if result.get("isError"):
            sys.exit(f"{tool} failed: {result['content'][0]['text']}")
        return result["structuredContent"]


def count_hits(mcpgen: str, spec: Path, requests: list[tuple[str, str]]) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "intents.toml").write_text(INTENTS)
        command = [mcpgen, "serve", str(spec), "--intents", str(folder / "intents.toml"), "--allow-writes"]
        command += ["--store", str(folder / "ledger.db"), "--audit-log", str(folder / "audit.log")]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
            server = Server(process)
            hits = 0
            for request, operation in requests:
                wanted = server.call("describe_operation", operation=operation)["operation"]
                found = [row["operation"] for row in server.call("search_operations", query=request)["result"][:FIRST]]
                if wanted in found:
                    hits += 1
                else:
                    print(f"{spec.name}: {request!r} wants {wanted}, got {', '.join(found)}")
            return hits


def main(mcpgen: str, specs: Path, requests_file: Path) -> int:
    by_spec: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    for line in requests_file.read_text().splitlines():
        spec, request, operation = line.split("\t")
        by_spec[spec].append((request, operation))
    hits = sum(count_hits(mcpgen, specs / spec, requests) for spec, requests in by_spec.items())
    total = sum(len(requests) for requests in by_spec.values())
    print(f"catalog search: {hits} of {total} requests have their operation in the first {FIRST}")
    return 0 if hits >= LEAST_RATE * total else 1


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    chosen = Path(sys.argv[3]) if len(sys.argv) == 4 else Path(__file__).with_name("catalog-requests.tsv")
    sys.exit(main(sys.argv[1], Path(sys.argv[2]), chosen))
