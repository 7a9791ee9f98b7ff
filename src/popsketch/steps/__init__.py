"""The work of each job. A module imports only what its own job needs, since imports take time."""
