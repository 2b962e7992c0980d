"""Invented people, and a model of the mat and the scanner that they step on."""
