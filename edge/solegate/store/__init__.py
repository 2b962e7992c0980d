"""SQLite: guests, the journal, and the replies that commands got."""
