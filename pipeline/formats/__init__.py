"""One reader for each family of image files. `pipeline.images` chooses between them."""
