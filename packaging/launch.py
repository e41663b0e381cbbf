"""What both programs of the bundle run. The executable's name says which one it is."""

import multiprocessing.spawn
import os
import sys
from pathlib import Path


def frozen_command_line(**settings: object) -> list[str]:
    """What multiprocessing would give, if it could still see that the program is frozen."""
    return [sys.executable, "--multiprocessing-fork", *(f"{name}={value!r}" for name, value in settings.items())]


if __name__ == "__main__":
    # A long fit runs in another process, which is this program started again with arguments that say so.
    multiprocessing.freeze_support()
    multiprocessing.spawn.get_command_line = frozen_command_line
    # A frozen numba stamps its cache with the executable, so the two programs would discard each other's work.
    # The bundle has the sources, which are the right stamp.
    vars(sys)["frozen"] = False
    # numba would otherwise write beside the sources if it could, which breaks a signed app's seal.
    os.environ.setdefault("NUMBA_CACHE_LOCATOR_CLASSES", "UserProvidedCacheLocator,UserWideCacheLocator")
    if Path(sys.executable).stem == "resample-cli":
        from resample_gui import cli

        sys.exit(cli.program())
    from resample_gui.gui import app

    sys.exit(app.main())
