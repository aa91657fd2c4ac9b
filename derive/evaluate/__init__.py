"""Terms become numbers. Nothing here imports SymPy."""
