"""The search for a proof. It is not trusted: the checker has the last word."""
