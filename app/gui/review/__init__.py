"""A stored field: its picture, its cells and the decisions on them."""
