"""Put the folder above on the path, and `RPi.GPIO` is the fake."""
