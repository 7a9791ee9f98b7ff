"""The HTML report and the files for tree viewers."""
