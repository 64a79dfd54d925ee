"""Rebuilds the shipped networks and models. Not part of the wheel."""
