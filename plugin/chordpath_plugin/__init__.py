"""The audio front end and the Vamp plugin."""
