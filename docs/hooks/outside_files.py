"""A MkDocs hook that brings the README, the changelog and the examples into the site.

The pages link to these as they lie in the repository, so that they also read right there.
"""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).resolve().parents[2]
ROOT_PAGES = {"index.md": "README.md", "CHANGELOG.md": "CHANGELOG.md"}


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Add the README as the home page, the changelog, and the examples as downloads."""
    for page, source in ROOT_PAGES.items():
        files.append(File.generated(config, page, abs_src_path=str(ROOT / source)))
    for path in (ROOT / "examples").rglob("*"):
        name = path.relative_to(ROOT).as_posix()
        if path.suffix in (".py", ".ipynb", ".toml", ".c") and "/." not in name:
            files.append(File.generated(config, name, abs_src_path=str(path)))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    """Point links at the site's root, where the README, the pages and `examples/` all are."""
    prefix = "docs/" if page.file.src_uri in ROOT_PAGES else r"\.\./"
    return re.sub(rf'(\]\(|src="){prefix}', r"\1", markdown)
