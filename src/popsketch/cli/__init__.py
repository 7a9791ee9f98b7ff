"""The popsketch command."""
