"""The pages, scripts and styles, which `serve` and `edit` share."""

import mimetypes
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, Response

_FILES = {file.name: file for file in (Path(__file__).parent / "static").iterdir()}
_HEADERS = {
    # The browser itself then refuses outside assets, and any script that a text might smuggle in.
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-cache",
}
# Windows may call scripts plain text, which a browser does not run as modules.
mimetypes.add_type("text/javascript", ".js")


async def asset(name: str) -> Response:
    if name not in _FILES:
        raise HTTPException(404)
    return FileResponse(_FILES[name], headers=_HEADERS)
