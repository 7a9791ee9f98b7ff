"""The projection, and the ways of clustering."""
