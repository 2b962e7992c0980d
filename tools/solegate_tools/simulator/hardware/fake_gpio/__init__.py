"""Put this folder on the path, and `RPi.GPIO` is the fake."""
