"""Errors, files and progress: the little that every layer needs."""
