"""The config's JSON Schema, with which an editor can check the file as it is typed."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from config.schema import RepoConfig


def json_schema() -> dict[str, Any]:
    """Return the schema of what a person may write, which is looser than the model that it is read into."""
    schema = RepoConfig.model_json_schema(schema_generator=_AsWritten)
    return {"$schema": _AsWritten.schema_dialect, **schema, "title": ".github/crashbot.yml"}


class _AsWritten(GenerateJsonSchema):
    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        """Allow a number for text, as in `python: 3.12`."""
        return super().str_schema(schema) | {"type": ["string", "number"]}

    def function_before_schema(self, schema: core_schema.BeforeValidatorFunctionSchema) -> JsonSchemaValue:
        """Allow one entry in place of a list."""
        inner = super().function_before_schema(schema)
        if inner.get("type") == "array":
            return inner | {"type": ["array", "string"]}
        return inner

    def field_title_should_be_set(self, schema: Any) -> bool:
        """Leave out titles that only repeat the key."""
        return False
