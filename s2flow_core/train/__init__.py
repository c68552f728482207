"""Training: `python -m s2flow_core.train`."""
