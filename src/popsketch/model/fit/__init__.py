"""From a projection to named, described clusters, by any method."""
