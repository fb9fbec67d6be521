import sys

from comix_pl.cli import main

sys.exit(main())
