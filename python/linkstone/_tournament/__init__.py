"""Tournaments: who meets whom, the log of their games, and what is published."""
