"""The only maker of a `Proof` or a `Witness`. Engines search, and the kernel checks what they found."""
