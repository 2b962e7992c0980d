"""Signed bundles, releases side by side, and the updater that moves between them."""
