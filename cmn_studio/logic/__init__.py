"""Terms, clauses, programs and their static checks."""
