"""`solegate doctor`: what is wrong with a unit, and what to do about it."""
