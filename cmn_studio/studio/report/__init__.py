"""An explanation as one HTML file that needs nothing else."""
