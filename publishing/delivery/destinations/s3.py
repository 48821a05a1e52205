"""A prefix in an S3 bucket, by Boto3, which finds the endpoint and the keys as it always does."""

import base64
import hashlib
import os
from typing import Any

import boto3
from botocore import exceptions
from botocore.config import Config

from publishing.delivery.destinations import (
    DROPPED,
    MOST_BYTES,
    CannotDeleteError,
    DestinationError,
    FileStore,
    RefusedError,
    media_type,
)
from publishing.settings.addresses import Address

_MISSING, _DENIED = "NoSuchKey", "AccessDenied"
_WRONG_KEYS = ("InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken", "InvalidToken")


class Bucket(FileStore):
    def __init__(self, address: Address, timeout: float) -> None:
        self._bucket = address.host
        self._prefix = f"{address.path}/".lstrip("/")
        self._s3: Any = None
        self._config = Config(
            # Boto3 itself reads only AWS_DEFAULT_REGION.
            region_name=os.environ.get("AWS_REGION") or None,
            connect_timeout=timeout,
            read_timeout=timeout,
            retries={"total_max_attempts": 1},
            # Many other makers' stores know only Content-MD5.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )

    def connect(self) -> None:
        try:
            self._s3 = boto3.Session().client("s3", config=self._config)
        except ValueError:
            raise DestinationError("AWS_ENDPOINT_URL must look like https://HOST:PORT") from None
        # S3 has no login. Any request shows whether the keys and the bucket are right.
        try:
            self._s3.get_object(**self._at(".gridpress"))
        except exceptions.ClientError as error:
            if _code(error) == _DENIED:
                self._check_may_write()
            elif _code(error) != _MISSING:
                raise

    def _check_may_write(self) -> None:
        """Rights are checked before the checksum, so with a wrong one nothing is stored."""
        try:
            self._s3.put_object(**self._at(".gridpress"), Body=b"?", ContentMD5=_md5(b""))
        except exceptions.ClientError as error:
            if _code(error) == _DENIED:
                raise

    def close(self) -> None:
        if self._s3:
            self._s3.close()

    def read(self, name: str) -> bytes | None:
        try:
            return bytes(self._s3.get_object(**self._at(name))["Body"].read(MOST_BYTES))
        except exceptions.ClientError as error:
            # Keys that may only write are denied every look.
            if _code(error) in (_MISSING, _DENIED):
                return None
            raise

    def put(self, name: str, data: bytes) -> None:
        about = {"ContentMD5": _md5(data), "ContentType": media_type(name)}
        try:
            self._s3.put_object(**self._at(name), Body=data, **about)
        except exceptions.ClientError as error:
            if _code(error) in (_DENIED, "EntityTooLarge"):
                raise RefusedError(f"the server refused {name}: {_reply(error)}") from None
            raise

    def remove(self, name: str) -> None:
        try:
            self._s3.delete_object(**self._at(name))
        except exceptions.ClientError as error:
            if _code(error) == _DENIED:
                raise CannotDeleteError(f"the server answered: {_reply(error)}") from None
            # Google's store says so where Amazon's says nothing.
            if _code(error) != _MISSING:
                raise

    def _at(self, name: str) -> dict[str, str]:
        return {"Bucket": self._bucket, "Key": self._prefix + name}

    def cause_of(self, error: BaseException) -> str | None:
        if isinstance(error, exceptions.ClientError):
            did = "refused the login" if _code(error) in _WRONG_KEYS else "answered"
            return f"the server {did}: {_reply(error)}"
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


def _code(error: exceptions.ClientError) -> str:
    return str(error.response["Error"].get("Code"))


def _reply(error: exceptions.ClientError) -> str:
    return f"{error.response['Error'].get('Message')} ({_code(error)})"


def _md5(data: bytes) -> str:
    return base64.b64encode(hashlib.md5(data, usedforsecurity=False).digest()).decode()
