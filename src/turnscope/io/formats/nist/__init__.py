"""NIST's formats: RTTM, UEM, STM and CTM."""
