"""Prove a recogniser right at every length, or find a string that it gets wrong."""
