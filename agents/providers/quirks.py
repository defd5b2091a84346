"""The ways in which endpoints that speak one API differ."""

from pydantic import BaseModel, ConfigDict


class Quirks(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    output_cap_field: str = "max_tokens"
