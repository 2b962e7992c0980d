"""`solegate explain`: every stage of a stride or a scan, drawn as one picture."""
