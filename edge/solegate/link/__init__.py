"""MQTT: the connection, the outbox, and the roster on the broker."""
