"""popsketch's own files and arrays: shards, calls and distances."""
