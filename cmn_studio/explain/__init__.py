"""Why an answer came out: inference tree, attention, suspects and gradient flow."""
