"""The students' pages as the zip that Canvas or Moodle hands back to them."""

from __future__ import annotations

import zipfile
from collections.abc import Mapping, Sequence

from .._classroom.returning import Address
from .._system.terminal import counted
from .marks_folder import FEEDBACK_ZIP, MarksFolder, page_name
from .papers import Paper

_HOW_TO_UPLOAD = {
    "canvas": 'Give it to "Re-Upload Submissions" on the assignment\'s page. Canvas shows a page '
    "under the name of the student's own file, so tell them to save it as feedback.html.",
    "moodle": 'Give it to "Upload multiple feedback files in a zip", which needs the feedback type '
    '"Feedback files".',
}
_NEEDS_WORKSHEET = (
    f"For {FEEDBACK_ZIP}, which hands the pages back, give the assignment's grading worksheet as "
    "--roster. Without it, Moodle could take a team's number for another student's."
)
# A student who opens bot.py from Canvas finds this on its first line.
_HINT = b"<!-- This is a web page. Save it as feedback.html, and open that in a browser. -->\n"


def draft_feedback_zip(
    folder: MarksFolder,
    layout: str,
    addresses: Mapping[str, Address] | None,
    papers: Sequence[Paper],
) -> list[str]:
    """Pack the drafted pages whose marks are settled, and return what the teacher should know."""
    removed = [f"{FEEDBACK_ZIP} had an earlier run's pages, and is removed."]
    removed *= (folder.path / FEEDBACK_ZIP).exists()
    if addresses is None:
        return removed + [_NEEDS_WORKSHEET] * (layout == "moodle")
    for paper in papers:
        waits = "the mark waits for your decision"
        paper.unreturned = waits if paper.undecided else addresses[paper.id].doubt
    files = {
        file: folder.drafted(page_name(paper))
        for paper in papers
        if not paper.undecided
        for file in addresses[paper.id].files
    }
    if not files:
        return removed
    with zipfile.ZipFile(folder.drafted(FEEDBACK_ZIP), "w", zipfile.ZIP_DEFLATED) as archive:
        for file, page in files.items():
            archive.writestr(file, _HINT * (layout == "canvas") + page.read_bytes())
    count = counted(len(files), "page")
    return [f"{FEEDBACK_ZIP} has {count}. {_HOW_TO_UPLOAD[layout]}"]
