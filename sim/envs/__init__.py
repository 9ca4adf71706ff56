"""Environments for reinforcement learning. Importing this registers `Cribbage-v0`."""

try:
    import gymnasium
except ModuleNotFoundError as error:
    raise ImportError("The environments need Gymnasium: pip install 'criblab[learn]'") from error

from .gym import CribbageEnv, CribbageVectorEnv
from .zoo import CribbageAECEnv

__all__ = ["CribbageAECEnv", "CribbageEnv", "CribbageVectorEnv"]

gymnasium.register(
    "Cribbage-v0",
    entry_point=f"{__name__}:CribbageEnv",
    vector_entry_point=f"{__name__}:CribbageVectorEnv",
)
