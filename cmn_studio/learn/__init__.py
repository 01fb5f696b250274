"""Fine-tuning modules through the reasoner."""
