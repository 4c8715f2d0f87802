"""Boards that are written as plain text."""
