"""Putting a person into the generator: encode, optimise, tune."""
