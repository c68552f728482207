"""Training for the compact model set: `python -m s2flow_core.train`."""
