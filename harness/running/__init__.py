"""Making the calls that a run still lacks."""
