"""What the service knows: the records, and one folder for each analysis."""
