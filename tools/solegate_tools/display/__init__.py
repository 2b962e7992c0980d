"""Output for people: the terminal, heat maps and spreadsheets."""
