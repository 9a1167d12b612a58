"""A MkDocs hook that writes each command's own `--help` into the reference."""

from linkstone._cli import app
from typer.main import get_group
from typer.testing import CliRunner

PLACE = "<!-- Each command's help. -->"
COLUMNS = 88


def on_page_markdown(markdown: str, **_: object) -> str:
    """Put the help of `linkstone` and of its commands where a page asks for it."""
    if PLACE not in markdown:
        return markdown
    sections = [_section(), *map(_section, get_group(app).commands)]
    return markdown.replace(PLACE, "\n\n".join(sections))


def _section(*command: str) -> str:
    shown = CliRunner().invoke(
        app,
        [*command, "--help"],
        catch_exceptions=False,
        prog_name="linkstone",
        terminal_width=COLUMNS,
    )
    title = " ".join(["linkstone", *command])
    # The package has the anchor `linkstone`.
    anchor = "-".join(["command", *command])
    return f"### `{title}` {{#{anchor}}}\n\n```text\n{shown.output}```"
