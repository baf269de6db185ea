"""How every model is saved, named and found."""
