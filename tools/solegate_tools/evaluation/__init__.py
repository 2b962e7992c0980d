"""`solegate evaluate`: error rates on people whom the model never saw, and the report that shows them."""
