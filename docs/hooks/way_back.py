"""A MkDocs hook that tells `theme/main.html` whether the manual is being built inside the site."""

from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig


def on_config(config: MkDocsConfig) -> None:
    """Look for the front page and the course, which a manual on its own cannot link to."""
    site = Path(config.site_dir).parent
    config.extra["in_site"] = (site / "index.html").is_file() and (site / "course").is_dir()
