"""Every rule of entry. No I/O and no clock."""
