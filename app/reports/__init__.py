"""Lays reports out as PDF, and prints them."""
