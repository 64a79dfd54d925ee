"""From an image to verdicts: quality, nuclei, features, data sets."""
