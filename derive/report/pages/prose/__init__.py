"""The prose of each markup as one kind of tree. Each reader has `read(text) -> list[Part]`."""
