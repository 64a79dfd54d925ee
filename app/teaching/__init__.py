"""A laboratory's own models: taught from its signed cases, and compared on its other patients."""
