"""Is each trained recogniser right at every length?"""
