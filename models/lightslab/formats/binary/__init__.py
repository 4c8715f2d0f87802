"""Huge boards, as arrays and images."""
