"""Agreement of clusters with reference labels and with a phylogeny."""
