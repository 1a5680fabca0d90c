"""Any user of a machine can reach its ports, so the page asks for a token, as Jupyter does."""

import secrets

from flask import Flask, abort, request
from werkzeug import Response


def require_token(app: Flask, token: str) -> None:
    def is_right(given: str) -> bool:
        return secrets.compare_digest(given.encode(errors="replace"), token.encode())

    @app.before_request
    def refuse_strangers() -> None:
        in_header = request.headers.get("Authorization", "").partition(" ")[2]
        offered = (request.args.get("token", ""), request.cookies.get(_cookie(), ""), in_header)
        if not any(map(is_right, offered)):
            abort(403, "Open the address that nephos-jobs serve printed, with its token")

    @app.after_request
    def remember(response: Response) -> Response:
        if is_right(request.args.get("token", "")):
            response.set_cookie(_cookie(), token, httponly=True, samesite="Lax")
        return response


def _cookie() -> str:
    """A browser keeps one set of cookies for all ports of a host, and each may be another server's."""
    port = request.host.rpartition(":")[2]
    return f"nephos-jobs-{port if port.isascii() and port.isdigit() else 80}"
