"""The one encoding, matcher, evaluator and deriver of rules, in compiled code."""
