"""Files as responses."""

from fastapi import Response

from publishing.pages.downloads import Download

MEDIA_TYPES = {
    "pdf": "application/pdf",
    "eps": "application/postscript",
    "svg": "image/svg+xml",
    "png": "image/png",
    "tiff": "image/tiff",
    "json": "application/json",
    "txt": "text/plain",
    "zip": "application/zip",
}


def attachment(download: Download) -> Response:
    """Names are made of slugs and dates, which hold nothing that a header would have to escape."""
    return Response(
        download.content,
        headers={"Content-Disposition": f'attachment; filename="{download.name}"'},
        media_type=MEDIA_TYPES[download.name.rpartition(".")[2]],
    )
