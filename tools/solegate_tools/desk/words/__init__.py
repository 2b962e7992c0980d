"""What the units say, in the words of a front desk."""
