"""`dbnetpp prepare`: from people's label files to MMOCR's, with a report and a config."""
