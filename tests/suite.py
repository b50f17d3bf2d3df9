"""How much the suite covers on this machine."""

import os

from semiaxis._backend import loader

BACKENDS = loader.available()
if os.environ.get("SEMIAXIS_NATIVE_ONLY") == "1":
    BACKENDS.remove("numpy")
THOROUGH = os.environ.get("SEMIAXIS_THOROUGH") == "1"
