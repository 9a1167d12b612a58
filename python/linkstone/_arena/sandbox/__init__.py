"""Keeps a submission's processes to its own files.

The caller says what is wanted (`policy`). Each host finds a means that works on its machine
(`means`, with `seatbelt` for macOS), shows that it holds (`probe`), and watches what a bot uses up
(`bounds`).
"""
