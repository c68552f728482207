"""The speed benchmark: the same work through the Python API, the command line and the window."""
