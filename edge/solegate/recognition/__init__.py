"""Galleries, templates, and scoring a stride or a scan. The unit, `score` and `evaluate` share it."""
