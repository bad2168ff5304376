"""Regular languages: automata, the catalogue, and strings drawn from them."""
