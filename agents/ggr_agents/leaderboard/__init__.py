"""From verified results to a static page and a Markdown table."""

from ggr_agents.leaderboard.page import build_leaderboard

__all__ = ["build_leaderboard"]
