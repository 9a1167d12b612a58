"""Games between bots that are trusted: `play`, `match` and `compare`."""
