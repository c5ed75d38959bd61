"""Other people's methods, which learn from answers alone. They are trained for comparison and not published."""
