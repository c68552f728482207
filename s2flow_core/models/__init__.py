"""Where weights come from, how they load, and the model sets built from them."""
