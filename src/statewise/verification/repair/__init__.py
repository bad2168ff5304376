"""Move a network's weights until it can be proved right. It is not trusted: the checker is."""
