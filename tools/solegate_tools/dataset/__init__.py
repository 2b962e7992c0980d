"""Manifests, the captures that they list, and cohorts for training."""
