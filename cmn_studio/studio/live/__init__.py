"""``cmn.inspect``: the window on a model and a data set that live in the user's process."""
