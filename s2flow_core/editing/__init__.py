"""From a face to a portrait, and from an edit to pixels."""
