"""Counts in plain English."""


def counted(count: int, noun: str = "photo") -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
