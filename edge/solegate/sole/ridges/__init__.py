"""Friction ridges: finding their minutiae, and matching two sets of those."""
