"""Can a network tell a language's members from near misses, well past its training lengths?"""
