"""Make `opgd` the package that this workflow came with, whichever one is installed."""

import importlib.util
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
# A checkout holds the package, and an installed package holds the workflow.
PACKAGE = PROJECT / "src" / "opgd" if (PROJECT / "src").is_dir() else PROJECT.parent

if getattr(sys.modules.get("opgd"), "__path__", None) != [str(PACKAGE)]:
    for name in [name for name in sys.modules if name.partition(".")[0] == "opgd"]:
        del sys.modules[name]
    spec = importlib.util.spec_from_file_location("opgd", PACKAGE / "__init__.py")
    sys.modules["opgd"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["opgd"])
