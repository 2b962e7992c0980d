"""Guests, passes, and how two copies merge. No I/O."""
