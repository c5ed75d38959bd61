"""The brick family: small frozen networks, and the circuits that wire them into arithmetic."""
