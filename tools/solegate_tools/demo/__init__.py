"""`solegate demo`: an invented spa, run by the real service."""
