"""Dialogs. They are opened without blocking, so that the idle lock can hide them."""
