"""Can a trained recogniser be moved to one that is proved, once it is shown the automaton?"""
