"""`python -m popsketch`."""

import sys

from popsketch.cli.main import main

sys.exit(main())
