"""How long and how hard to train. Apart from the training itself, so that it needs no PyTorch."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TrainConfig:
    steps: int
    batch: int = 16  # windows
    learning_rate: float = 2e-3
    weight_decay: float = 0.05
    dropout: float = 0.0
    channel_dropout: float = 0.0  # the share of input channels hidden from each window
    pool: int = 2048  # batches are drawn from this many of the latest windows
    fresh: float = 8.0  # new windows a step: making one costs more than learning from it
    device: str = "cpu"
    bfloat16: bool = False  # far faster on a GPU or a processor made for it, far slower elsewhere
    seed: int = 0
