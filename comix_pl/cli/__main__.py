"""`python -m comix_pl.cli`, which does the same as `comix`."""

import sys

from comix_pl.cli import main

sys.exit(main())
