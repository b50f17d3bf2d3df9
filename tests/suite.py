"""How much the suite covers on this machine."""

import os

from semiaxis._backend import loader

BACKENDS = loader.available()
THOROUGH = os.environ.get("SEMIAXIS_THOROUGH") == "1"
