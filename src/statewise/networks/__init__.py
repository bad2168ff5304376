"""Recurrent networks: the plain PyTorch reference, model files and the fast paths."""
