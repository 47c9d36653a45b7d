"""All that exists because upstream is old; each piece says when it can go."""
