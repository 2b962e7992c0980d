"""OSDP over RS-485, through libosdp: as the panel of a reader, and as a reader of an access controller."""
