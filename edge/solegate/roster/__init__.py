"""Guests as typed facts, and how two copies of them merge. No I/O and no clock."""
