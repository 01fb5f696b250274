"""Ground, compile, evaluate."""
