"""What recordings as they really arrive cost detection: python -m benchmarks.messy [development]"""
