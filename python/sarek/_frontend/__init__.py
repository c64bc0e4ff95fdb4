"""The front end: from a Python function and its arguments' types to the text of a Sarek module."""
