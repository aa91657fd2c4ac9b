"""What a `Proof` or a `Witness` cannot be made without. Only the kernel may import it."""

SEAL = object()
