"""Readers and sensors in, one call to access/, journal and relay out."""
