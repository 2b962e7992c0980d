"""A site's rules at work: the log of passages, what passes have been used, and the answers that come of them."""
