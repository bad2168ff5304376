"""One loop for small networks, and the engines that take its steps."""
