"""Setting up a site: its keys, its broker, and the file that each member joins with."""
