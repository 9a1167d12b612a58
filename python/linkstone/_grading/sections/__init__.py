"""The kinds of part: the jobs that each sets a submission, and how it judges their outcomes."""
