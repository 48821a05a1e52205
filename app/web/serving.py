"""Runs the web service in this process."""

import atexit
import gc
import logging
import os
import socket
import threading

import uvicorn

from app.web.application import create_application
from app.web.pages import templates
from app.web.site import Site
from models.database import open_engine
from models.settings import Settings
from publishing.drawing.fonts import standard_typeface

log = logging.getLogger(__name__)

_GRACE_SECONDS = 5
_PATIENCE_SECONDS = 60


def server_for(site: Site) -> uvicorn.Server:
    return uvicorn.Server(
        uvicorn.Config(
            create_application(site),
            # Unlike httptools, it bounds the size of the headers.
            http="h11",
            ws="none",
            loop="asyncio",
            lifespan="off",
            log_config=None,
            # It would hold readers' addresses, and the code of a sign-in link.
            access_log=False,
            server_header=False,
            forwarded_allow_ips=site.settings.trusted_proxies,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
    )


def run_web(settings: Settings, listener: socket.socket) -> None:
    """Serve until Ctrl-C or SIGTERM."""
    assert settings.database_url is not None
    engine = open_engine(settings.database_url, patience=_PATIENCE_SECONDS)
    warming = threading.Thread(target=_warm_up, daemon=True)
    warming.start()
    try:
        server_for(Site(engine, settings)).run([listener])
    finally:
        engine.dispose()
        if warming.is_alive():
            # The compiler cannot be stopped, and would crash as Python is taken apart around it.
            atexit.register(os._exit, 0)


def _warm_up() -> None:
    """Spare the first visitors the loading, while pages that need none of it are served."""
    from gridpress.generating.generate import prepare

    for name in templates.list_templates():
        templates.get_template(name)
    standard_typeface()
    prepare()
    gc.freeze()
    log.info("web ready")
