"""The names that the code declares: settings, the library, flags, routes and their fields."""

import inspect
from dataclasses import fields, is_dataclass

from typer.main import get_command

import gridpress
from app.cli.main import cli
from app.web.serving import create_application
from models.settings import Settings


def public_names():
    settings = (f"GRIDPRESS_{name.upper()}" for name in Settings.model_fields)
    return {*settings, *_library(), *_commands("gridpress", get_command(cli)), *_http()}


def _library():
    for name in gridpress.__all__:
        yield f"gridpress.{name}"
        if inspect.isfunction(value := getattr(gridpress, name)):
            for place, each in enumerate(inspect.signature(value).parameters.values(), 1):
                yield f"gridpress.{name}({each.name})"
                if each.kind is each.POSITIONAL_OR_KEYWORD:
                    yield f"gridpress.{name}({each.name}) is argument {place}"
                if each.default is not each.empty:
                    yield f"gridpress.{name}({each.name}) is optional"
        elif is_dataclass(value):
            yield from (f"gridpress.{name}.{field.name}" for field in fields(value))
            if hasattr(value, "as_dict"):
                yield f"gridpress.{name}.as_dict()"
        elif inspect.isclass(value):
            for base in value.__mro__[1:]:
                if base is ValueError or base.__name__ in gridpress.__all__:
                    yield f"gridpress.{name} is a {base.__name__}"


def _commands(words, command):
    yield words
    for option in command.params:
        if not getattr(option, "hidden", False):
            yield from (f"{words} {flag}" for flag in option.opts if flag.startswith("-"))
    for name, inner in getattr(command, "commands", {}).items():
        yield from _commands(f"{words} {name}", inner)


def _http():
    """A field is named by its route and its path, as a schema's name is only that of a class."""
    document = create_application(None).openapi()
    schemas = document["components"]["schemas"]
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            yield (route := f"{method.upper()} {path} {operation['operationId']}")
            yield from (f"{route} {each['name']}" for each in operation.get("parameters", ()))
            bodies = {"body": operation.get("requestBody", {})} | operation["responses"]
            for part, body in bodies.items():
                schema = body.get("content", {}).get("application/json", {}).get("schema", {})
                yield from (f"{route} {part} {each}" for each in _fields(schema, schemas))


def _fields(schema, schemas, path=""):
    if "$ref" in schema:
        schema = schemas[schema["$ref"].rpartition("/")[2]]
    for keyword in ("anyOf", "oneOf", "allOf"):
        for form in schema.get(keyword, ()):
            yield from _fields(form, schemas, path)
    if "items" in schema:
        yield from _fields(schema["items"], schemas, f"{path}[]")
    for name, inner in schema.get("properties", {}).items():
        yield f"{path}.{name}"
        yield from _fields(inner, schemas, f"{path}.{name}")
