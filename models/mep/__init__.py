"""Multi Expression Programming with several objectives (Dioşan, Andreica and Voiculescu 2022)."""
