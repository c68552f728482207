"""Projects: a photo with its edited faces, as one value and as one file."""
