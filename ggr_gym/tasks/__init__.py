"""Built-in tasks, generated rather than downloaded."""

from ggr_gym.tasks.languages import LANGUAGES, language, training_data
from ggr_gym.tasks.random_grammars import random_language
from ggr_gym.tasks.task import Language

__all__ = ["LANGUAGES", "Language", "language", "random_language", "training_data"]
