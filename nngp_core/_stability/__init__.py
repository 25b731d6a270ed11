"""What depth does to variances and correlations."""
