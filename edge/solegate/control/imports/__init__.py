"""Importing guests from a ticketing system's CSV. `handler` has the steps in order."""
