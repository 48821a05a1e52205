"""Lets browsers and proxies keep a public response, but never past the paper's midnight."""

import hashlib
from datetime import datetime, time
from zoneinfo import ZoneInfo

from fastapi import Request, Response

from publishing.calendar.issues import DAY
from publishing.settings.publication import Publication

LONGEST_KEPT_SECONDS = 60


def cacheable(
    request: Request, response: Response, publication: Publication, now: datetime
) -> Response:
    midnight = datetime.combine(
        publication.today(now) + DAY, time(), ZoneInfo(publication.timezone)
    )
    seconds = min(LONGEST_KEPT_SECONDS, max(0, int(midnight.timestamp() - now.timestamp())))
    tag = f'"{hashlib.sha256(response.body).hexdigest()[:24]}"'
    # A proxy that compresses the body makes the tag weak.
    held = request.headers.get("if-none-match", "").replace("W/", "").replace(",", " ").split()
    if tag in held or "*" in held:
        response = Response(status_code=304)
    response.headers.update({"ETag": tag, "Cache-Control": f"public, max-age={seconds}"})
    return response
