"""A prefix in an S3 bucket, by Boto3, which finds the endpoint and the keys as it always does."""

import base64
import hashlib
import mimetypes
from typing import Any

import boto3
from botocore import exceptions
from botocore.config import Config

from publishing.delivery.destinations import DROPPED, DestinationError, FileStore
from publishing.settings.addresses import Address

# Keys that may only write are denied every look.
_NOTHING_TO_SEE = ("NoSuchKey", "AccessDenied")
_WRONG_KEYS = ("InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken", "InvalidToken")


class Bucket(FileStore):
    def __init__(self, address: Address, timeout: float) -> None:
        self._bucket = address.host
        self._prefix = f"{address.path}/".lstrip("/")
        self._s3: Any = None
        self._config = Config(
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
        self.checksum(".gridpress")

    def close(self) -> None:
        if self._s3:
            self._s3.close()

    def checksum(self, name: str) -> str | None:
        try:
            found = self._s3.get_object(Bucket=self._bucket, Key=self._prefix + name)
        except exceptions.ClientError as error:
            if error.response["Error"]["Code"] in _NOTHING_TO_SEE:
                return None
            raise
        return hashlib.sha256(found["Body"].read()).hexdigest()

    def put(self, name: str, data: bytes) -> None:
        self._s3.put_object(
            Bucket=self._bucket,
            Key=self._prefix + name,
            Body=data,
            ContentMD5=base64.b64encode(hashlib.md5(data, usedforsecurity=False).digest()).decode(),
            ContentType=mimetypes.guess_type(name)[0],
        )

    def remove(self, name: str) -> None:
        self._s3.delete_object(Bucket=self._bucket, Key=self._prefix + name)

    def cause_of(self, error: BaseException) -> str | None:
        if isinstance(error, exceptions.ClientError):
            code, message = (error.response["Error"].get(key) for key in ("Code", "Message"))
            if code in _WRONG_KEYS:
                return f"the server refused the login ({code})"
            return f"the server answered: {message} ({code})"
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
