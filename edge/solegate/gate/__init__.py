"""The rules: evidence and claims in, decisions out. No I/O and no clock."""
