"""Terms go to SymPy and back: derivatives, solving and normal forms."""
