"""From an address to its destination. A library is loaded only once its kind is used."""

from pathlib import Path

from models.settings import Settings
from publishing.delivery.destinations.folder import Folder
from publishing.delivery.destinations.interface import Destination
from publishing.settings.addresses import Address


def destination_at(address: Address, settings: Settings) -> Destination:
    # Whoever keeps the deadline interrupts. The libraries' own timeouts only back that up.
    timeout = settings.delivery_seconds + 2
    match address.scheme:
        case "sftp":
            from publishing.delivery.destinations.sftp import SftpDrop

            return SftpDrop(address, settings, timeout)
        case "ftps":
            from publishing.delivery.destinations.ftps import FtpsDrop

            return FtpsDrop(address, timeout)
        case "s3":
            from publishing.delivery.destinations.s3 import Bucket

            return Bucket(address, timeout)
        case "mailto":
            from publishing.delivery.destinations.mail import Mailbox

            return Mailbox(address, settings, timeout)
    return Folder(Path(address.path))
