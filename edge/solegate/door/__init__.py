"""The door: relay, lights, buzzer, switches and the wristband reader."""
