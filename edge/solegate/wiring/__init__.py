"""The one place where the parts of a unit are built, each from those that it uses."""
