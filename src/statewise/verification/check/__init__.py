"""All that a proof must trust. It imports nothing from the searches."""
