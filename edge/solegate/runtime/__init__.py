"""What keeps a unit running: the loop, the clock, faults, the event log and status."""
