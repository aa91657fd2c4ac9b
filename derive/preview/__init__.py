"""Checks maths while it is being written: on save, in a browser, and in Jupyter."""
