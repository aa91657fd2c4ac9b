"""A file becomes prose and maths with positions."""
