"""Generated images of text with exact outlines, for `dbnetpp synthesize`."""
