"""pyftpdlib, demanding TLS. It changes its working folder, so it needs a process of its own."""

import os
import socket
import sys
from pathlib import Path

from pyftpdlib.authorizers import DummyAuthorizer
from pyftpdlib.handlers import TLS_DTPHandler, TLS_FTPHandler
from pyftpdlib.servers import FTPServer

host, port, folder, password, certificate, key = sys.argv[1:]


class Transfer(TLS_DTPHandler):
    """While a file named `cut` exists, it keeps the start of an upload and drops the line."""

    ac_in_buffer_size = 4096

    def recv(self, size):
        if self.tot_bytes_received and Path(folder, "cut").exists():
            self.socket.sock_shutdown(socket.SHUT_RDWR)
            self.handle_close()
            return b""
        return super().recv(size)

    def close(self):
        """While a file named `iis` exists, it sends no close_notify, nor hangs up on an upload."""
        if Path(folder, "iis").exists() and self._ssl_established:
            self._ssl_established = False
            if self.receive:
                os.dup(self.socket.fileno())
        super().close()


class Handler(TLS_FTPHandler):
    authorizer = DummyAuthorizer()
    authorizer.add_user("gazette", password, folder, perm="elrdfw")
    certfile, keyfile = certificate, key
    tls_control_required = tls_data_required = True
    auth_failed_timeout = 0
    dtp_handler = Transfer


FTPServer((host, int(port)), Handler).serve_forever()
