"""A trained model with its preprocessing, as one file that runs without the server."""
