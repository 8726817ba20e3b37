"""A request's parameters. Starlette's own reader would garble bytes that are not UTF-8."""

from collections.abc import Iterator
from urllib.parse import parse_qsl

from python_multipart.multipart import Field, File, FormParser, parse_options_header

from headwise.errors import InputError
from headwise.server.limits import REQUEST_BYTES

URL_ENCODED, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"


def read_parameters(query: bytes, content_type: str, body: bytes) -> dict[str, str]:
    kind, options = parse_options_header(content_type or URL_ENCODED)
    try:
        parameters = _url_encoded(query)
        if kind.lower() == MULTIPART.encode():
            return parameters | dict(_multipart(body, options.get(b"boundary")))
        if kind.lower() == URL_ENCODED.encode() or not body:
            return parameters | _url_encoded(body)
    except UnicodeDecodeError as error:
        raise InputError("the request is not UTF-8 text; convert it") from error
    except ValueError as error:
        raise InputError(f"the form cannot be read: {error}") from error
    raise InputError(f"the body is {content_type}; send {URL_ENCODED} or {MULTIPART}")


def _url_encoded(content: bytes) -> dict[str, str]:
    return dict(parse_qsl(content.decode(), True, errors="strict", max_num_fields=100))


def _multipart(body: bytes, boundary: bytes | None) -> Iterator[tuple[str, str]]:
    fields: list[Field] = []
    files: list[File] = []
    config = {"MAX_MEMORY_FILE_SIZE": REQUEST_BYTES}
    parser = FormParser(MULTIPART, fields.append, files.append, boundary=boundary, config=config)
    parser.write(body)
    parser.finalize()
    for field in fields:
        yield (field.field_name or b"").decode(), (field.value or b"").decode()
    for file in files:
        file.file_object.seek(0)
        yield (file.field_name or b"").decode(), file.file_object.read().decode()
