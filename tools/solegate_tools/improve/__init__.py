"""Improving a site's model: who trains, who judges, and whether the new model is better."""
