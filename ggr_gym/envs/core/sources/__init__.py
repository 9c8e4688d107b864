"""Where problems come from: a pool, an endless generator, or the user's own."""

from ggr_gym.envs.core.sources.slots import EndlessSource, Pooled, Source

__all__ = ["EndlessSource", "Pooled", "Source"]
