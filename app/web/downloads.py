"""Files as responses."""

from urllib.parse import quote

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
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "toml": "application/toml",
    "zip": "application/zip",
}


def attachment(download: Download) -> Response:
    """No name holds a quote or a line break, but `file_name` allows the letters of any script."""
    name = download.name
    spelled = f'filename="{name}"' if name.isascii() else f"filename*=UTF-8''{quote(name)}"
    return Response(
        download.content,
        headers={"Content-Disposition": f"attachment; {spelled}"},
        media_type=MEDIA_TYPES.get(name.rpartition(".")[2], "application/octet-stream"),
    )
