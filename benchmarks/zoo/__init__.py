"""Networks as researchers write them, and how many of them get a verdict."""
