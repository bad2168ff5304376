"""Does a network that learns parity on short strings get long ones right?"""
