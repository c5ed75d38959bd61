"""Reading numbers and expressions from text."""
