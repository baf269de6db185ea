"""Fitting and adapting detectors to audio whose timings are known."""
