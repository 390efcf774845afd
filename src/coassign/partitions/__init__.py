"""Partitions made elsewhere: which one to keep, and which of its clusters to merge."""
