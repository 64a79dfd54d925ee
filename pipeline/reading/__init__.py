"""Files to pictures. `files` chooses the reader for each family of formats."""
