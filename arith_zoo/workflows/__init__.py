"""What users do with any family: train, publish, evaluate, verify and export."""
