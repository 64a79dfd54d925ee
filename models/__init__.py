"""From arrays to labels: the networks, their voting, error counts and the model file."""
