"""Why an argument has no effect."""


def ignoring(names: str, task: object) -> dict[str, str]:
    """For arguments, with spaces between them, that a task does not use."""
    reason = f"with task={task!r}" if isinstance(task, str) else "on a task of your own"
    return dict.fromkeys(names.split(), reason)
