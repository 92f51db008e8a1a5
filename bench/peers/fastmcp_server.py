"""Serves a spec with FastMCP over stdio. Arguments: SPEC BASE_URL HEADER_NAME HEADER_VALUE."""

import json
import sys
from pathlib import Path

import httpx2
from fastmcp import FastMCP

spec, base_url, name, value = sys.argv[1:]
client = httpx2.AsyncClient(base_url=base_url, headers={name: value})
FastMCP.from_openapi(json.loads(Path(spec).read_text()), client=client).run(show_banner=False)
