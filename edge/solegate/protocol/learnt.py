"""What a pair of mats has learnt of itself, as a unit's status gives it."""

from pydantic import BaseModel, ConfigDict, Field


class MatLearnt(BaseModel):
    """What a pair of mats has learnt from its traffic. A second pair's channels follow the first's."""

    model_config = ConfigDict(frozen=True, defer_build=True, json_schema_serialization_defaults_required=True)

    pair: int = Field(description="0, or 1 for the second pair of a lane.")
    crossings: int = Field(description="That it has learnt from.")
    comparisons: int = Field(description="Of an admitted guest's stride with their enrolment.")
    backwards: list[int] = Field(description="Channels whose disc is wired the wrong way round.")
    level_percent: list[int] = Field(description="What each mat reads, against the mats on which guests enrolled.")
    gain_percent: dict[int, int] = Field(description="Channels that read over a tenth more or less than their mat.")
    crosstalk_percent: float = Field(description="Of a disc's load, that each of its neighbours reads.")
    removed_crosstalk_percent: float = Field(description="The part of that which the enrolments do not have too.")
    spread_percent: float = Field(description="Of a disc's load, that a thicker cover passes to each neighbour.")
