"""Slides to practise on: a real one that can be downloaded, and one drawn by code."""
