"""Neural modules: batched calls, weights and the feature cache."""
