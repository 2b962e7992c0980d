"""How one pair of mats differs from the mats on which guests enrolled, and learning that from its traffic."""
