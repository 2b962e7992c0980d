"""From a flatbed scan to soles, and the matchers that compare them."""
