"""From replicates to means, errors and slopes."""
