"""The unit as a member of its site: writing the roster, the broker, its peers, and retention."""
