"""How much of a word's context does tagging need?"""
