"""Leakage that arrives late: finding its delay and path, cancelling it, and suppressing the rest."""
