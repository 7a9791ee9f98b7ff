"""Which samples there are, under which names, in which files. Nothing here loads numba."""
