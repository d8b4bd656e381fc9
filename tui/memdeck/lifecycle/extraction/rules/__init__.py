"""What a person said outright or said again, found from wording alone. A model finds far more."""
