"""Commands, their handlers, and the local socket."""
