"""The running unit's jobs. Everything here belongs to the one deciding loop, unless it says otherwise."""
