"""Normal forms, closed forms and certificates for probability terms."""
