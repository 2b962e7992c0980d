"""`solegate desk`: the front desk in a browser. It shows and asks, and the units keep every rule."""
