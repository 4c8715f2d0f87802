"""Wiring that is no grid."""
