"""Sort bacterial genomes into nested populations."""

__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    # Every job imports this package, and few need all that the estimator does.
    if name == "PopSketch":
        from popsketch.estimator import PopSketch

        return PopSketch
    raise AttributeError(f"module 'popsketch' has no attribute {name!r}")
