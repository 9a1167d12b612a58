"""Marking one submission, or a whole class, by a rubric.

A rubric's parts become `Section`s: lists of tasks for the arena, each of which can judge its own
outcomes. An `Exam` sets them to the submissions, and each student of a class has one `Paper`.
"""
