"""The parts of a face, reshaping and completing masks, and mask files."""
