"""From the name of any agent to its actions: loading, playing, scoring and recording."""
