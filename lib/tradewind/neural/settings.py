"""Which encoder to run, and how."""

from dataclasses import dataclass

from tradewind.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class Running(Settings):
    model: str = setting("campplus, resnet34, or a 3D-Speaker or WeSpeaker ONNX file", "campplus")
    provider: str = setting("ONNX Runtime's execution provider, such as cpu or cuda", "cpu")
    rewrite: bool = setting("run CAM++ as a smaller graph that computes the same", True)
    signed: bool = setting("drop the last ReLU that some exports of CAM++ add, as systems do", False)


@dataclass(frozen=True, kw_only=True)
class Embedding(Running):
    pauses: bool = setting("embed the pauses as well as the speech", False)


@dataclass(frozen=True, kw_only=True)
class Gathering(Settings):
    degraded: bool = setting("hear each person over narrow channels, in a noisy room, as MP3 and higher too", True)
