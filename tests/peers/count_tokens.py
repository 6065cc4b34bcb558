"""Prints how many of cl100k's tokens its input has."""

import sys

import tiktoken  # type: ignore[import-not-found]  # Only the peers' environment has it.

print(len(tiktoken.get_encoding("cl100k_base").encode_ordinary(sys.stdin.read())))
