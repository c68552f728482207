"""What is open, and the thread that renders it. Nothing here knows a widget."""
