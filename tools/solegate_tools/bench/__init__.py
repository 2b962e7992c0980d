"""`make bench`: every module here that has a `run()` yields figures, each beside its target."""
