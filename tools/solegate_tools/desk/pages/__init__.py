"""The pages, each a blueprint that says who may see it."""
