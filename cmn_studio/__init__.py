"""CMN Studio."""
