"""Learn Nash equilibria of decision-dependent games from samples.

`__init__.pyi` lists the public names. Each is imported on first use, so that `import opgd` is
instant and a workflow step depends only on the modules that it runs.
"""

import lazy_loader

__version__ = "0.2.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
