"""What a newcomer can skip: the views that only the families' own ids use, and the translation of
the released arguments, such as `cursor=` and `folded=`, into an MDP with its source and its parts.
"""
