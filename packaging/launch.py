"""What both programs of the bundle run. The executable's name says which one it is."""

import os
import sys
from pathlib import Path

if __name__ == "__main__":
    # A frozen numba stamps its cache with the executable, so the two programs would discard each other's work.
    # The bundle has the sources, which are the right stamp, and it starts no processes that would need this flag.
    vars(sys)["frozen"] = False
    # numba would otherwise write beside the sources if it could, which breaks a signed app's seal.
    os.environ.setdefault("NUMBA_CACHE_LOCATOR_CLASSES", "UserProvidedCacheLocator,UserWideCacheLocator")
    if Path(sys.executable).stem == "resample-cli":
        from resample_gui import cli

        sys.exit(cli.program())
    from resample_gui.gui import app

    sys.exit(app.main())
