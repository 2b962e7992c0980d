"""`solegate sandbox`: a whole invented spa on loopback, with real units and the real desk."""
