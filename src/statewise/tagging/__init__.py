"""Train and run part-of-speech taggers."""
