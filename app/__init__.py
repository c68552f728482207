"""The command line and the window. The models and their mathematics are in s2flow_core."""
