"""Tables and tours to figures, files and reports."""
