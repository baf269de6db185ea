"""Labelling conversations and the people in them: type, role, leader, seniority and identity."""
