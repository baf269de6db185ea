"""The whole analysis of a conversation, comparisons between conversations, and their figures."""
