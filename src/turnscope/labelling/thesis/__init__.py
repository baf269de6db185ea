"""The methods of Laskowski (2011), chapters 8, 14 and 15, which the default networks are measured against."""
