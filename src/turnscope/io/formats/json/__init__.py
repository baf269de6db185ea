"""The JSON of speech recognisers and speech toolkits."""
