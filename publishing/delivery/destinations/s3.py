"""A prefix in an S3 bucket, by Boto3, which finds the endpoint and the keys as it always does."""

import base64
import hashlib
import os
from collections.abc import Callable
from typing import Any

import boto3
from botocore import exceptions
from botocore.config import Config

from publishing.delivery.destinations import (
    DROPPED,
    PIECE,
    CannotDeleteError,
    DestinationError,
    FileStore,
    RefusedError,
    media_type,
)

_MISSING, _DENIED, _TOO_LARGE = "NoSuchKey", "AccessDenied", "EntityTooLarge"
_WRONG_KEYS = ("InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken", "InvalidToken")


class Bucket(FileStore):
    _s3: Any = None

    def connect(self) -> None:
        config = Config(
            # Boto3 itself reads only AWS_DEFAULT_REGION.
            region_name=os.environ.get("AWS_REGION") or None,
            connect_timeout=self.timeout,
            read_timeout=self.timeout,
            retries={"total_max_attempts": 1},
            # Many other makers' stores know only Content-MD5.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        try:
            self._s3 = boto3.Session().client("s3", config=config)
        except ValueError:
            raise DestinationError("AWS_ENDPOINT_URL must look like https://HOST:PORT") from None
        # S3 has no login. Any request shows whether the keys and the bucket are right.
        if self._request("get_object", ".gridpress", _MISSING, _DENIED).get("Code") == _DENIED:
            # Rights are checked before the checksum, so with a wrong one nothing is stored.
            try:
                self._s3.put_object(**self._at(".gridpress"), Body=b"?", ContentMD5=_md5(b""))
            except exceptions.ClientError as error:
                if error.response["Error"].get("Code") == _DENIED:
                    raise

    def close(self) -> None:
        if self._s3:
            self._s3.close()

    def fetch(self, name: str, take: Callable[[bytes], object]) -> bool:
        # Keys that may only write are denied every look.
        body = self._request("get_object", name, _MISSING, _DENIED).get("Body")
        for piece in body.iter_chunks(PIECE) if body else ():
            take(piece)
        return body is not None

    def put(self, name: str, data: bytes) -> None:
        file = {"Body": data, "ContentMD5": _md5(data), "ContentType": media_type(name)}
        if "Code" in (answer := self._request("put_object", name, _DENIED, _TOO_LARGE, **file)):
            raise RefusedError(f"the server refused {name}: {_reply(answer)}")

    def remove(self, name: str) -> None:
        # Google's store says that a key is missing, where Amazon's says nothing.
        answer = self._request("delete_object", name, _MISSING, _DENIED)
        if answer.get("Code") == _DENIED:
            raise CannotDeleteError(f"the server answered: {_reply(answer)}")

    def _request(self, what: str, name: str, *expected: str, **values: object) -> Any:
        """Gives the answer, or else the `Code` and `Message` of an error that is expected."""
        try:
            return getattr(self._s3, what)(**self._at(name), **values)
        except exceptions.ClientError as error:
            if error.response["Error"].get("Code") not in expected:
                raise
            return error.response["Error"]

    def _at(self, name: str) -> dict[str, str]:
        return {"Bucket": self.address.host, "Key": f"{self.address.path}/{name}".lstrip("/")}

    def cause_of(self, error: BaseException) -> str | None:
        if isinstance(error, exceptions.ClientError):
            answer = error.response["Error"]
            did = "refused the login" if answer.get("Code") in _WRONG_KEYS else "answered"
            return f"the server {did}: {_reply(answer)}"
        if isinstance(error, exceptions.NoCredentialsError | exceptions.PartialCredentialsError):
            return "the keys are missing; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
        if isinstance(error, exceptions.ConnectionClosedError):
            return DROPPED
        if isinstance(error, exceptions.BotoCoreError):
            first: BaseException = error
            while first.__context__:
                first = first.__context__
            return super().cause_of(first) or str(error)
        return super().cause_of(error)


def _reply(error: Any) -> str:
    return f"{error.get('Message')} ({error.get('Code')})"


def _md5(data: bytes) -> str:
    return base64.b64encode(hashlib.md5(data, usedforsecurity=False).digest()).decode()
