"""The panels of Inspect. Each follows the state and knows no other panel."""
