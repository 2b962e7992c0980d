"""The one library that reaches a site. The command line is a thin layer on it."""
