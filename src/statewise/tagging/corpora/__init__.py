"""Tagged corpora: reading them, finding UDPOS, and vocabularies."""
