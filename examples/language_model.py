"""Play a text environment with any function from a prompt to text.

python examples/language_model.py                                       # ggr's own discovery
python examples/language_model.py HuggingFaceTB/SmolLM2-135M-Instruct   # needs transformers
"""

import sys
from collections import defaultdict
from collections.abc import Callable
from statistics import fmean

import gymnasium as gym

from ggr_agents import load_agent

Model = Callable[[str], str]


def scores_by_level(
    model: Model, problems: int = 25, attempts: int = 1, env_id: str = "GGRGrammarText-v0"
) -> dict[str, float]:
    env = gym.make(f"ggr_gym:{env_id}", split="test", attempts=attempts)
    scores = defaultdict(list)
    for problem in range(problems):
        (prompt, info) = env.reset(options={"problem": problem})
        done = False
        while not done:
            prompt, _, done, _, info = env.step(model(prompt))
        scores[info["level"]].append(info["score"])
    return {level: fmean(each) for level, each in scores.items()}


def chat_model(name: str) -> Model:
    """A model of the Hugging Face hub, decoded greedily."""
    from transformers import pipeline

    generate = pipeline("text-generation", name)

    def answer(prompt: str) -> str:
        chat = generate([{"role": "user", "content": prompt}], max_new_tokens=200, do_sample=False)
        return str(chat[0]["generated_text"][-1]["content"])

    return answer


if __name__ == "__main__":
    chosen = chat_model(sys.argv[1]) if sys.argv[1:] else load_agent("GGRGrammarText-v0", "search")
    for level, score in scores_by_level(chosen).items():
        print(f"{level}: {score:.2f}")
