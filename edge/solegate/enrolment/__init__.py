"""Enrolling a guest, from files or live, and vetting their captures."""
