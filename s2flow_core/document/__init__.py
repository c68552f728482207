"""Edits, portraits and projects, and their files: values, with no rendering."""
