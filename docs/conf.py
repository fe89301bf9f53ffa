"""Sphinx's settings. `make docs` builds the site."""

import opgd

project, release = "opgd", opgd.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "sphinx.ext.napoleon"]
html_theme, html_title, html_show_copyright = "furo", f"opgd {release}", False

myst_heading_anchors = 3
smartquotes_action = "D"  # dashes only
default_role = "code"  # `name` in a docstring means what it does in Markdown
templates_path = ["templates"]
exclude_patterns = ["templates"]

autodoc_typehints = "none"  # the docstrings say what each argument is
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
napoleon_use_ivar = True
napoleon_use_param = False  # which keeps two names on one line together
add_module_names = True
