"""The parts of scripts/catalogue. See docs/data.md."""
