"""Sort bacterial genomes into nested populations."""

__version__ = "0.1.0"
