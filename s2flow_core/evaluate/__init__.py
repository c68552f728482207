"""Measurements of edit quality: `python -m s2flow_core.evaluate`."""
