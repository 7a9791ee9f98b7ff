# popsketch locks the folder of results itself, with a lock that a killed run does not leave behind.
nolock: true
rerun-incomplete: true
