"""Making releases: signing keys, the program built for a unit, and the bundle that carries it."""
