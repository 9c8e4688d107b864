"""`GGRCascade-Open-v0`: building an ordered list of replacements."""
