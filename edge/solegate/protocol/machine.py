"""The computer that a unit runs on, as its status gives it."""

from pydantic import BaseModel, ConfigDict, Field


class Machine(BaseModel):
    """What cannot be measured is null."""

    model_config = ConfigDict(frozen=True, defer_build=True, json_schema_serialization_defaults_required=True)

    disk_free_mb: int | None = Field(description="On the disk that holds the store.")
    disk_mb: int | None
    temperature_c: float | None = Field(description="Of the processor.")
    uptime_s: int = Field(description="Since the computer started.")
    address: str | None = Field(description="The IP address from which it reaches the broker.")
