"""Generated images of text with exact outlines: `python -m dbnetpp_plugin.datasets.synthetic`."""
