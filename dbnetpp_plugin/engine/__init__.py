"""What this plugin adds to MMEngine's runner."""
