"""What every analysis builds on. It names no analysis."""
