"""What the server takes and gives, as its OpenAPI description shows it."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema

_STRING = {"type": "string"}
_TURN = {"type": "object", "properties": {"text": _STRING, "speaker": _STRING}, "required": ["text"]}
_DIALOGUE = {"type": "array", "minItems": 1, "items": {"anyOf": [_STRING, _TURN]}}
# The classifier checks these itself, as it does for every other caller.
Text = Annotated[Any, WithJsonSchema({"anyOf": [_STRING, _DIALOGUE]})]


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    texts: list[Text] = Field(
        description="Each is a text, or a dialogue's turns, oldest first, of which the last is classified.",
        examples=[["新能源车企发布季度财报"]],
    )
    top_k: int | None = Field(default=None, ge=1, description="Give this many labels, the best first.")
    min_confidence: float | None = Field(default=None, ge=0, le=1, description="Mark less for review.")


class TextToExplain(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    text: Text = Field(examples=["新能源车企发布季度财报"])


class Prediction(BaseModel):
    labels: list[str] = Field(description="Best first. An empty text gets none.")
    scores: dict[str, float] = Field(description="Every label's calibrated score, best first.")
    confidence: float = Field(description="The chance that the model's own choice is exactly right.")
    cut: bool = Field(description="Whether the length limit left part of the text unread.")
    review: bool | None = Field(default=None, description="With min_confidence: whether it is not reached.")


class Predictions(BaseModel):
    predictions: list[Prediction]


class Explanation(Prediction):
    text: str
    respelled: str | None = Field(description="What BERT read, if homophone typos were undone.")
    reasons: list[dict[str, Any]] = Field(description="Each has a label, kind, text, turn and weight.")


class Health(BaseModel):
    status: str
    model: str
    labels: list[str]
    dialogues: bool = Field(description="Whether earlier turns count.")
    speakers: list[str]


class Refusal(BaseModel):
    detail: str
