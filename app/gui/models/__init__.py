"""The Models page: cards, training, comparison, the second reader and agreement."""
