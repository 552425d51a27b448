"""A model's JSON, which may be wrapped in prose, or still growing."""

from contextlib import suppress
from typing import Any

from pydantic_core import from_json


def json_object(reply: str) -> dict[str, Any]:
    """The reply's first object, without any value that isn't finished yet; or an empty one."""
    with suppress(ValueError, TypeError):
        return dict(from_json(reply[reply.index("{") :], allow_partial=True))
    return {}


def items[T](value: object, kind: type[T]) -> list[T]:
    """The items of one kind in what should have been a list of them."""
    return [item for item in value if isinstance(item, kind)] if isinstance(value, list) else []


def strings(value: object) -> list[str]:
    return items(value, str)


def object_schema(**fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def strings_schema(least: int, most: int) -> dict[str, Any]:
    return {"type": "array", "items": {"type": "string"}, "minItems": least, "maxItems": most}
