"""The built-in sliders, and those that users make."""
