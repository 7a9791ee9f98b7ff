"""The parsers of users' files, one format a file."""
