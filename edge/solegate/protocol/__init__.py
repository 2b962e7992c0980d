"""Commands, results and messages: all that a client needs to talk to a unit."""
