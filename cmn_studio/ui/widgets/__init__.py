"""Small parts that panels are built from. They know nothing of projects."""
