"""How well does a recipe tag, and where are its mistakes?"""
